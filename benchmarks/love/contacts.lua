--- 2,000 elastic balls count their hits. Its twin is ../scenes/contacts.lua.
local COLUMNS, ROWS, SPACING, SPEED = 50, 40, 30, 200
local GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))

local Ball = {}
Ball.__index = Ball

function Ball.new(world, x, y, vx, vy)
  local ball = setmetatable({ body = love.physics.newBody(world, x, y, "dynamic"), hits = 0 }, Ball)
  local fixture = love.physics.newFixture(ball.body, love.physics.newCircleShape(6))
  fixture:setRestitution(1)
  fixture:setFriction(0)
  fixture:setUserData(ball)
  ball.body:setLinearVelocity(vx, vy)
  return ball
end

function Ball:OnCollisionBegin() self.hits = self.hits + 1 end

local world = love.physics.newWorld(0, 0, false)
require "room" (world, COLUMNS * SPACING, ROWS * SPACING, 0)

world:setCallbacks(function(first, second, contact)
  local a, b = first:getUserData(), second:getUserData()
  if a then a:OnCollisionBegin(b, contact) end
  if b then b:OnCollisionBegin(a, contact) end
end)

local balls = {}
for i = 0, COLUMNS * ROWS - 1 do
  local x, y = (i % COLUMNS + 0.5) * SPACING, (math.floor(i / COLUMNS) + 0.5) * SPACING
  local angle = i * i * GOLDEN_ANGLE
  balls[i + 1] = Ball.new(world, x, y, SPEED * math.cos(angle), SPEED * math.sin(angle))
end

local scene = {}

function scene.tick(dt) world:update(dt) end

function scene.result()
  local total = 0
  for _, ball in ipairs(balls) do total = total + ball.hits end
  return total / #balls
end

return scene
