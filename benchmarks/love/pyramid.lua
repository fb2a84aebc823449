--- 20 rows of boxes stand on one another. Its twin is ../scenes/pyramid.lua.
local ROWS, SIZE = 20, 32

local world = love.physics.newWorld(0, -980, false)
require "room" (world, 1280, 1000, 0.5)

local top
for row = 0, ROWS - 1 do
  for column = 0, ROWS - 1 - row do
    top = love.physics.newBody(world, 300 + (column + row / 2) * (SIZE + 1), (row + 0.5) * SIZE, "dynamic")
    love.physics.newFixture(top, love.physics.newRectangleShape(SIZE, SIZE)):setFriction(0.5)
  end
end

local scene = {}

function scene.tick(dt) world:update(dt) end

function scene.result() return top:getY() - (ROWS - 0.5) * SIZE end

return scene
