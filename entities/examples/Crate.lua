--- A crate that glows when it is knocked. Change anything here and save: the live crates follow.
Crate = class("Crate", Physics_Rectangle)

Crate.defaults = { sprite = "crate.png", width = 44, height = 44, friction = 0.7, heat = 0 }

local HARD_KNOCK = 300 -- impulse
local COOLING = 2 -- heat lost each second

function Crate:OnCollisionBegin(_, contact)
  if contact.impulse > HARD_KNOCK then self.heat = 1 end
end

function Crate:Think(dt)
  self.heat = math.max(0, self.heat - COOLING * dt)
  self:SetColor(255, 255 - 130 * self.heat, 255 - 170 * self.heat)
  -- Try this: take away the two dashes on the next line, and save.
  -- self:ApplyForce(0, self.mass * (1700 - 2 * select(2, self:GetPos())))
end
