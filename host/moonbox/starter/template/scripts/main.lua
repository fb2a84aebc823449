-- Gather the stars as fast as you can. The last one is behind the crates.
local function wall(x, y, width, height)
  CreateEntity(Physics_Rectangle, {
    pos = { x, y }, width = width, height = height, body_type = "static", color = "#39405a",
  }):Spawn()
end

Worlds[1]:SetGravity(0, -300)
CreateEntity(Entity, { sprite = "sky.png", pos = { 640, 360 }, layer = -1 }):Spawn()
wall(640, 30, 1280, 60)
wall(640, 700, 1280, 40)
wall(110, 360, 220, 720) -- the window's panels lie over this one
wall(1300, 360, 40, 720)
wall(580, 210, 40, 300)
wall(1130, 310, 300, 24)

for row = 0, 4 do
  CreateEntity(Physics_Rectangle, {
    sprite = "crate.png", pos = { 960, 82 + 44 * row }, width = 44, height = 44, density = 0.1,
  }):Spawn()
end

for _, pos in ipairs { { 340, 350 }, { 480, 540 }, { 740, 440 }, { 720, 150 }, { 1130, 500 }, { 1170, 150 } } do
  CreateEntity(Star, { pos = pos }):Spawn()
end

CreateEntity(Rocket, { name = "rocket", pos = { 340, 88 } }):Spawn()
