--- 5,000 circles, each on a damped spring to its own home. Its twin, ../scenes/swarm.lua, explains the numbers.
local COLUMNS, ROWS = 100, 50
local SPACING = 40
local STIFFNESS, DAMPING = 10, 0.2
local GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))

local Bob = {}
Bob.__index = Bob

function Bob.new(world, x, y, home_x, home_y)
  local body = love.physics.newBody(world, x, y, "dynamic")
  love.physics.newFixture(body, love.physics.newCircleShape(4))
  body:setMass(1)
  return setmetatable({ body = body, home_x = home_x, home_y = home_y }, Bob)
end

function Bob:Think()
  local x, y = self.body:getPosition()
  local vx, vy = self.body:getLinearVelocity()
  self.body:applyForce(STIFFNESS * (self.home_x - x) - DAMPING * vx, STIFFNESS * (self.home_y - y) - DAMPING * vy)
end

function Bob:Swing()
  local x, y = self.body:getPosition()
  local vx, vy = self.body:getLinearVelocity()
  return math.sqrt((x - self.home_x) ^ 2 + (y - self.home_y) ^ 2 + (vx ^ 2 + vy ^ 2) / STIFFNESS)
end

local world = love.physics.newWorld(0, 0, false)
local bobs = {}

for i = 0, COLUMNS * ROWS - 1 do
  local home_x, home_y = i % COLUMNS * SPACING, math.floor(i / COLUMNS) * SPACING
  local swing, angle = 8 + i % 8, i * GOLDEN_ANGLE
  bobs[i + 1] = Bob.new(world, home_x + swing * math.cos(angle), home_y + swing * math.sin(angle), home_x, home_y)
end

local scene = {}

function scene.tick(dt)
  for _, bob in ipairs(bobs) do
    bob:Think()
  end
  world:update(dt)
end

function scene.result()
  local total = 0
  for _, bob in ipairs(bobs) do
    total = total + bob:Swing()
  end
  return total / #bobs
end

return scene
