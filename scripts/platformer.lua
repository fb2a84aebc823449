-- A small platformer: collect the coins and reach the flag. Arrows or A and D walk, and space jumps.

local TILE = 48

-- # rock   / \ slopes   = one-way ledge   L lift   o coin   P player   F flag
local MAP = [[
.......................o.o..............................
........................................................
........................=...............................
........................................................
...........o........=.........................o.......F.
.....................................o............./####
........./###\..........=........................./#####
.....P.o/#####\..o..........o.....o.....o.....o../######
###############################......L......############
###############################.............############
###############################.............############
]]

local rows = {}
for row in MAP:gmatch("[^\n]+") do rows[#rows + 1] = row end
local WIDTH, HALF = #rows[1] * TILE, TILE / 2

local function cell(column, row)
  return rows[row] and rows[row]:sub(column, column)
end

local function solid(class, props)
  props.body_type = "static"
  return CreateEntity(class, props):Spawn()
end

local function rock(pos, above)
  local sprite = above == "#" and "rock.png" or (above == "/" or above == "\\") and "slope_foot.png" or "crust.png"
  solid(Physics_Rectangle, { pos = pos, sprite = sprite, flip_x = above == "\\" })
end

local function slope(pos, rise)
  local points = { { -HALF, -HALF }, { HALF, -HALF }, { rise * HALF, HALF } }
  solid(Physics_Polygon, { pos = pos, points = points, sprite = "slope.png", flip_x = rise < 0 })
end

local PLACE = {
  ["#"] = rock,
  ["/"] = function(pos) slope(pos, 1) end,
  ["\\"] = function(pos) slope(pos, -1) end,
  ["="] = function(pos)
    solid(Physics_Rectangle, {
      name = "ledge", x = pos[1], y = pos[2] + 17, width = 3 * TILE, height = 14, sprite = "plank.png", one_way = true,
    })
  end,
  o = function(pos) CreateEntity(Coin, { pos = pos }):Spawn() end,
  L = function(pos)
    CreateEntity(Lift, { name = "lift", x = pos[1], y = pos[2] + 14, reach = 220, period = 6 }):Spawn()
  end,
  P = function(pos) CreateEntity(Astronaut, { name = "hero", pos = pos }):Spawn() end,
  F = function(pos) CreateEntity(Flag, { name = "flag", x = pos[1], y = pos[2] + HALF }):Spawn() end,
}

for row = 1, #rows do
  for column = 1, #rows[row] do
    local place = PLACE[cell(column, row)]
    if place then place({ column * TILE - HALF, (#rows - row) * TILE + HALF }, cell(column, row - 1)) end
  end
end
for _, x in ipairs { -HALF, WIDTH + HALF } do
  solid(Physics_Rectangle, { name = "edge", pos = { x, 1000 }, width = TILE, height = 2000, visible = false })
end

local hero = Entities.Named("hero")
CreateEntity(Backdrop, { pos = { 640, 360 } }):Spawn()
CreateEntity(Hud, { name = "hud", hero = hero, coins = Entities.Count(Coin) }):Spawn()
Camera.SetBounds(0, 0, WIDTH, 1200)
Camera.Follow(hero, { lag = 0.2, offset = { 80, 0 } })
