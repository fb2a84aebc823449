--- A platform that glides `reach` to either side of where it starts, once in each `period`.
Lift = class("Lift", Physics_Rectangle)

Lift.defaults = { sprite = "lift.png", body_type = "kinematic", reach = 140, period = 5 }

function Lift:OnSpawn()
  self.middle = self:GetPos()
end

function Lift:Think(dt)
  local wanted = self.middle + self.reach * math.sin(2 * math.pi * Sim.Time() / self.period)
  self:SetVelocity((wanted - self:GetPos()) / dt, 0)
end
