--- Dark, until the ending lights it.
local screen = require "lib.screen"

Lighthouse = class("Lighthouse", Entity)

Lighthouse.defaults = { reach = 0 }

local SHEET = LoadSheet("lighthouse.png", 48, 112)
local LAMP_HEIGHT = 36 -- over its centre

function Lighthouse:initialize() self:SetSprite(SHEET:Frame(1)) end

function Lighthouse:Light()
  self:SetSprite(SHEET:Frame(2)):Tween({ reach = 380 }, 1, { ease = "out_cubic" })
  Sound.Play("light.ogg")
  Camera.Shake(3, 0.5)
end

function Lighthouse:Draw()
  if self.reach == 0 then return end
  local x, y = self:GetPos()
  y = y + LAMP_HEIGHT
  local far = x + self.reach * math.sin(Sim.Time() * 0.9 - 2.5)
  for spread = 12, 36, 12 do
    local beam = { { x, y - 3 }, { far, y - spread }, { far, y + spread }, { x, y + 3 } }
    Draw.Polygon(beam, { fill = true, color = screen.FLAME, alpha = 28, layer = 0 })
  end
  Draw.Sprite("glow.png", x, y, { layer = 0 })
end
