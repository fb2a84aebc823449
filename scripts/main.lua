-- The demo: things tumble down past a mill, and a moon is rolling toward a stack of crates.
local function fixed(class, props)
  props.body_type = props.body_type or "static"
  return CreateEntity(class, props):Spawn()
end

CreateEntity(Entity, { name = "sky", sprite = "sky.png", pos = { 640, 360 }, layer = -1 }):Spawn()
fixed(Physics_Rectangle, { name = "ground", sprite = "ground.png", pos = { 640, 30 } })
for _, x in ipairs { -20, 1300 } do
  fixed(Physics_Rectangle, { name = "wall", pos = { x, 1000 }, width = 40, height = 2000, visible = false })
end

fixed(Physics_Rectangle, { name = "ramp", sprite = "plank.png", pos = { 330, 480 }, angle = -0.35, friction = 0.1 })
fixed(Physics_Rectangle, { name = "ramp", sprite = "plank.png", pos = { 900, 500 }, angle = 0.35, friction = 0.1 })
fixed(Physics_Rectangle, {
  name = "mill", sprite = "plank.png", pos = { 620, 320 }, body_type = "kinematic", angular_velocity = -1.4,
})
for _, pos in ipairs { { 550, 560 }, { 690, 560 }, { 330, 270 }, { 900, 330 } } do
  fixed(Physics_Circle, { name = "peg", sprite = "peg.png", pos = pos })
end

for row = 0, 3 do
  for column = 0, 3 - row do
    CreateEntity(Crate, { pos = { 830 + 46 * column + 23 * row, 82 + 44 * row } }):Spawn()
  end
end
CreateEntity(Physics_Circle, {
  name = "moon", sprite = "moon.png", radius = 52, density = 3, pos = { 120, 112 }, velocity = { 620, 0 },
}):Spawn()

CreateEntity(Spout, { name = "spout", pos = { 620, 780 } }):Spawn()
