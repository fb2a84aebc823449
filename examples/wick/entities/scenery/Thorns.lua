--- Where it hurts. The map's tiles draw the thorns.
Thorns = class("Thorns", Physics_Rectangle)

Thorns.defaults = { body_type = "static", sensor = true, visible = false }

function Thorns:OnCollisionBegin(other)
  if other:isInstanceOf(Wick) then other:Snuff() end
end
