--- 20 rows of boxes stand on one another. Its twin is ../love/pyramid.lua.
local ROWS, SIZE = 20, 32

Worlds[1]:SetSleeping(false)
require "lib.room" (1280, 1000, 0.5)

local top
for row = 0, ROWS - 1 do
  for column = 0, ROWS - 1 - row do
    local pos = { 300 + (column + row / 2) * (SIZE + 1), (row + 0.5) * SIZE }
    top = CreateEntity(Physics_Rectangle, { pos = pos, width = SIZE, height = SIZE }):Spawn()
  end
end

function Result() return select(2, top:GetPos()) - (ROWS - 0.5) * SIZE end
