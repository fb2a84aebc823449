--- Spins in place until the rocket gathers it.
Star = class("Star", Physics_Circle)

-- star.png and coin.wav come with moonbox. Your own go in sprites/ and sounds/.
Star.defaults = { sprite = "star.png", radius = 20, body_type = "kinematic", sensor = true, angular_velocity = 1.5 }

function Star:OnCollisionBegin(other)
  if not other:isInstanceOf(Rocket) then return end
  other.stars = other.stars + 1
  Sound.Play("coin.wav", { pitch = 1 + other.stars / 12 })
  self:Remove()
end
