--- 1,000 boxes and 1,000 circles fall into a heap. Its twin is ../love/pile.lua.
local COLUMNS, ROWS = 200, 10

Worlds[1]:SetSleeping(false)
require "lib.room" (4000, 1000, 0.5)

for row = 0, ROWS - 1 do
  for column = 0, COLUMNS - 1 do
    local i = row * COLUMNS + column
    local pos = { 12 + column * 19.9 + row % 2 * 6 + math.sin(i), 30 + row * 24 } -- staggered, so no column balances
    if (row + column) % 2 == 0 then
      CreateEntity(Physics_Rectangle, { pos = pos, width = 16, height = 16 }):Spawn():AddTag("piece")
    else
      CreateEntity(Physics_Circle, { pos = pos, radius = 8 }):Spawn():AddTag("piece")
    end
  end
end

function Result() return Query():Tagged("piece"):Avg("y") end
