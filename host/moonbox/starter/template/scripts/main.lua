-- Gather the stars as fast as you can. The last one is behind the crates.
local function wall(x, y, width, height)
  CreateEntity(Physics_Rectangle, {
    pos = { x, y }, width = width, height = height, body_type = "static", color = "#39405a",
  }):Spawn()
end

Worlds[1]:SetGravity(0, -300)
CreateEntity(Entity, { sprite = "sky.png", pos = { 640, 360 }, layer = -1 }):Spawn()
wall(640, 20, 1280, 40)
wall(640, 740, 1280, 40)
wall(-20, 360, 40, 720)
wall(1300, 360, 40, 720)
wall(520, 190, 40, 300)
wall(1130, 290, 300, 24)

for row = 0, 4 do
  CreateEntity(Physics_Rectangle, {
    sprite = "crate.png", pos = { 960, 62 + 44 * row }, width = 44, height = 44, density = 0.1,
  }):Spawn()
end

for _, pos in ipairs { { 200, 330 }, { 400, 560 }, { 680, 420 }, { 660, 130 }, { 1130, 520 }, { 1170, 130 } } do
  CreateEntity(Star, { pos = pos }):Spawn()
end

CreateEntity(Rocket, { name = "rocket", pos = { 200, 68 } }):Spawn()
