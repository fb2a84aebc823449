--- Text that rises and fades.
local screen = require "lib.screen"

Popup = class("Popup", Entity)

Popup.defaults = { text = "", size = 8, seconds = 0.7, screen = false }

function Popup:OnSpawn()
  self:Tween({ y = select(2, self:GetPos()) + 14 }, self.seconds, { ease = "out_cubic" })
  self:Tween({ alpha = 0 }, self.seconds, { ease = "in_expo", done = "Remove" })
end

function Popup:Draw()
  local x, y = self:GetPos()
  screen.text(self.text, x, y, { size = self.size, alpha = self:GetAlpha(), screen = self.screen })
end
