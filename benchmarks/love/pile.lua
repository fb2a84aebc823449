--- 1,000 boxes and 1,000 circles fall into a heap. Its twin is ../scenes/pile.lua.
local COLUMNS, ROWS = 200, 10

local world = love.physics.newWorld(0, -980, false)
require "room" (world, 4000, 1000, 0.5)

local pieces = {}
for row = 0, ROWS - 1 do
  for column = 0, COLUMNS - 1 do
    local i = row * COLUMNS + column
    local body = love.physics.newBody(world, 12 + column * 19.9 + row % 2 * 6 + math.sin(i), 30 + row * 24, "dynamic")
    local shape = (row + column) % 2 == 0 and love.physics.newRectangleShape(16, 16) or love.physics.newCircleShape(8)
    love.physics.newFixture(body, shape):setFriction(0.5)
    pieces[#pieces + 1] = body
  end
end

local scene = {}

function scene.tick(dt) world:update(dt) end

function scene.result()
  local total = 0
  for _, body in ipairs(pieces) do total = total + body:getY() end
  return total / #pieces
end

return scene
