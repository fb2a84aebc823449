--- Rain: in each tick 50 drops begin to fall, and the 50 oldest of 2,000 go. Its twin is ../scenes/churn.lua.
local EACH_TICK, ALIVE = 50, 2000

local world = love.physics.newWorld(0, -980, false)

local Drop = {}
Drop.__index = Drop

function Drop.new(x, y, vx, vy)
  local body = love.physics.newBody(world, x, y, "dynamic")
  love.physics.newFixture(body, love.physics.newCircleShape(4))
  body:setLinearVelocity(vx, vy)
  return setmetatable({ body = body }, Drop)
end

function Drop:Remove() self.body:destroy() end

local cloud = { drops = {}, made = 0 }

function cloud:Think()
  for column = 1, EACH_TICK do
    local place = self.made % ALIVE + 1
    if self.drops[place] then self.drops[place]:Remove() end
    self.drops[place] = Drop.new(column * 20, 1000, 0, -600)
    self.made = self.made + 1
  end
end

local scene = {}

function scene.tick(dt)
  cloud:Think()
  world:update(dt)
end

function scene.result() return world:getBodyCount() end

return scene
