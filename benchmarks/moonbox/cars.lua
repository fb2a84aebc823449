-- 40 cars on sprung wheels drive over a chain of 1,000 links. Each eases off while a ray finds no ground under it.
local function height(x) return 30 * math.sin(x / 200) + 8 * math.sin(x / 70) end
local points = {}
for i = 0, 1000 do points[2 * i + 1], points[2 * i + 2] = i * 20, height(i * 20) end
Physics_Chain { points = points, friction = 1, group = "ground" }:Spawn()

local Car = class("Car", Physics_Rectangle)
Car.defaults = { width = 80, height = 16, mass = 4 }
function Car:Think()
  local x, y = self:GetPos()
  local rate = Worlds[1]:Raycast(x, y, x, y - 50, { groups = "ground" }) and -12 or -6
  for _, axle in ipairs(self.axles) do axle:SetRate(rate) end
end

local cars = {}
for i = 1, 40 do
  local x, y = i * 400, height(i * 400) + 50
  cars[i] = Car { pos = { x, y }, start = x, axles = {} }:Spawn()
  for side = 1, 2 do
    local wheel = Physics_Circle { pos = { x + side * 60 - 90, y - 20 }, radius = 14, mass = 1, friction = 1 }:Spawn()
    cars[i].axles[side] = wheel:AddComponent(WheelJoint {
      other = cars[i], stiffness = 600, damping = 30, rate = -12, max_force = 40000,
    })
  end
end
function check() return mean(cars, function(car) return car:GetPos() - car.start end) end
