--- Waits for an astronaut to pocket it.
Coin = class("Coin", Physics_Circle)

Coin.defaults = { sprite = "coin.png", radius = 14, body_type = "static", sensor = true }

function Coin:OnCollisionBegin(other)
  if not other:isInstanceOf(Astronaut) then return end
  local inventory = other:GetInventory()
  inventory:Add("coin")
  Sound.Play("coin.wav", { volume = 0.7, pitch = 1 + inventory:Count("coin") / 40 })
  self:Remove()
end
