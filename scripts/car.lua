-- A buggy on rolling hills, with stars to gather on the way to the flag.
local LENGTH, STEP, DEPTH = 9000, 30, -1200

local function height(x)
  local rough = math.min(math.max((x - 500) / 1500, 0), 1, math.max((LENGTH - 800 - x) / 900, 0))
  return 200 + rough * (80 * math.sin(x / 310) + 24 * math.sin(x / 127) + 3 * math.sin(x / 47))
end

local surface, earth = {}, { { LENGTH, DEPTH }, { 0, DEPTH } }
for x = 0, LENGTH, STEP do
  table.insert(surface, { x, height(x) })
  table.insert(earth, { x, height(x) - 2 })
end

CreateEntity(Backdrop, { pos = { 640, 360 }, drift = 0.01 }):Spawn()
CreateEntity(Caption, { text = "Left and right drive    Space brakes    R sets the car upright" }):Spawn()
CreateEntity(Physics_Polygon, { name = "earth", points = earth, body_type = "static", color = "#39405a" }):Spawn()
CreateEntity(Physics_Chain, { name = "road", points = surface, margin = 3, friction = 1, color = "#7be0c3" }):Spawn()
for _, x in ipairs { -20, LENGTH + 20 } do
  CreateEntity(Physics_Rectangle, { pos = { x, 1000 }, width = 40, height = 4000, body_type = "static" }):Spawn()
end

for row = 0, 2 do
  for column = 0, 2 - row do
    local pos = { LENGTH - 380 + 46 * column + 23 * row, 225 + 44 * row }
    CreateEntity(Crate, { pos = pos, density = 0.2 }):Spawn()
  end
end
for x = 900, LENGTH - 1000, 450 do
  local star = CreateEntity(Physics_Circle, {
    name = "star", sprite = "star.png", radius = 16, pos = { x, height(x) + 60 }, body_type = "static", sensor = true,
  })
  star:Spawn().OnCollisionBegin = star.Remove
end

local flag = CreateEntity(Body, {
  name = "flag", pos = { LENGTH - 640, 200 }, body_type = "static", sensor = true, color = "#ffd479",
})
flag:AddSegment { from = { 0, 0 }, to = { 0, 160 }, radius = 2 }
flag:AddPolygon { points = { { 0, 160 }, { 70, 138 }, { 0, 116 } } }
flag:Spawn()

function flag:OnCollisionBegin(other)
  if other:isInstanceOf(Car) then self.time = self.time or Sim.Time() end
end

function flag:Draw()
  if not self.time then return end
  Draw.Text(("Finished in %.1f s"):format(self.time), 640, 560, { screen = true, align = "center", size = 48 })
end

Camera.Follow(CreateEntity(Car, { name = "car", pos = { 300, 260 } }):Spawn(), { lag = 0.25, offset = { 260, 90 } })
Camera.SetBounds(0, DEPTH, LENGTH, 3000)
