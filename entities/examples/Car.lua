--- A buggy on sprung wheels. The arrows drive it, and tilt it in the air; space brakes, and R puts it upright.
Car = class("Car", Physics_Compound)

Car.defaults = {
  color = "#ff8a5c", layer = 1, density = 1.2, angular_drag = 2,
  top_speed = 26, -- of the wheels, in radians a second
  torque = 5e4,
  tilt = 1e4, -- torque on the body
  shapes = {
    { polygon = { points = { -64, -12, 60, -12, 70, -2, 64, 8, 28, 14, -64, 14, -70, 2 } } },
    { segment = { from = { 26, 14 }, to = { 8, 40 }, radius = 2.5, density = 0.3 } },
    { segment = { from = { 8, 40 }, to = { -34, 40 }, radius = 2.5, density = 0.3 } },
    { segment = { from = { -34, 40 }, to = { -52, 14 }, radius = 2.5, density = 0.3 } },
    { circle = { radius = 8, offset = { -12, 24 }, density = 0.3 } },
  },
}

local AXLES = { -46, 46 }
local RIDE_HEIGHT = 30

function Car:OnSpawn()
  local x, y = self:GetPos()
  self.axles = {}
  for index, offset in ipairs(AXLES) do
    local wheel = CreateEntity(Physics_Circle, {
      name = "wheel", sprite = "wheel.png", radius = 21, friction = 2, layer = 2, pos = { x + offset, y - RIDE_HEIGHT },
    }):Spawn()
    self.axles[index] = wheel:AddComponent(WheelJoint {
      other = self, stiffness = 260, damping = 16, limits = { -6, 16 }, max_force = self.torque,
    })
  end
end

function Car:Right()
  local x, y = self:GetPos()
  self:SetPos(x, y + 80):SetAngle(0):SetVelocity(0, 0):SetAngularVelocity(0)
  for index, axle in ipairs(self.axles) do
    axle.entity:SetPos(x + AXLES[index], y + 80 - RIDE_HEIGHT):SetVelocity(0, 0)
  end
end

function Car:Think()
  local throttle = (Input.IsDown("right") and 1 or 0) - (Input.IsDown("left") and 1 or 0)
  local rate = Input.IsDown("space") and 0 or throttle ~= 0 and -throttle * self.top_speed
  for _, axle in ipairs(self.axles) do axle:SetRate(rate) end
  if throttle ~= 0 then self:ApplyTorque(throttle * self.tilt) end
  if Input.WasPressed("r") then self:Right() end
end
