world = P.newWorld(0, -980, false)
local function height(x) return 30 * math.sin(x / 200) + 8 * math.sin(x / 70) end
local points = {}
for i = 0, 1000 do points[2 * i + 1], points[2 * i + 2] = i * 20, height(i * 20) end
local _, ground = add("static", 0, 0, P.newChainShape(false, points), 1)

local hit
local function note(fixture)
  if fixture ~= ground then return -1 end
  hit = true
  return 0
end

local cars = {}
for i = 1, 40 do
  local x, y = i * 400, height(i * 400) + 50
  local body = add("dynamic", x, y, P.newRectangleShape(80, 16))
  body:setMassData(0, 0, 4, 4 * (80 ^ 2 + 16 ^ 2) / 12)
  cars[i] = { body = body, start = x, axles = {} }
  for side = 1, 2 do
    local wheel = add("dynamic", x + side * 60 - 90, y - 20, P.newCircleShape(14), 1)
    wheel:setMassData(0, 0, 1, 14 ^ 2 / 2)
    local axle = P.newWheelJoint(body, wheel, wheel:getX(), wheel:getY(), 0, 1)
    axle:setSpringFrequency(5)
    axle:setSpringDampingRatio(0.7)
    axle:setMotorEnabled(true)
    axle:setMaxMotorTorque(40000)
    cars[i].axles[side] = axle
  end
end
return function()
  for _, car in ipairs(cars) do
    local x, y = car.body:getPosition()
    hit = false
    world:rayCast(x, y, x, y - 50, note)
    for _, axle in ipairs(car.axles) do axle:setMotorSpeed(hit and -12 or -6) end
  end
end, function() return mean(cars, function(car) return car.body:getX() - car.start end) end
