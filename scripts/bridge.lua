-- A rope bridge that bears crates, but not the moon. Its links redden with the load.
local LEFT, RIGHT, LEVEL = 260, 1020, 360
local PLANKS, SAG = 16, 56
local STRENGTH = 4e5
local MOON_AFTER = 5 -- seconds

Worlds[1]:SetSubsteps(4) -- light planks under a heavy load need short steps

CreateEntity(Backdrop, { pos = { 640, 360 } }):Spawn()
CreateEntity(Caption, { text = "Drag with the mouse    Space drops a crate" }):Spawn()
CreateEntity(Hand):Spawn()

local function rock(points)
  return CreateEntity(Physics_Polygon, { points = points, body_type = "static", color = "#39405a" }):Spawn()
end

local near_cliff = rock { 0, 0, 190, 0, 170, 140, 215, 270, LEFT, 330, LEFT, LEVEL + 6, 0, LEVEL + 6 }
local far_cliff = rock { 1280, 0, 1080, 0, 1110, 160, 1050, 280, RIGHT, 330, RIGHT, LEVEL + 6, 1280, LEVEL + 6 }
rock { 0, -200, 1280, -200, 1280, 30, 900, 50, 640, 20, 380, 46, 0, 30 }

local function knot(index)
  local along = index / PLANKS
  return { LEFT + (RIGHT - LEFT) * along, LEVEL - 4 * SAG * along * (1 - along) }
end

local Link = class("Link", PivotJoint)

Link.defaults = { break_force = STRENGTH }

function Link:Think()
  local strain = math.min(self:GetForce() / self.break_force, 1)
  self.entity:SetColor(255, 255 - 190 * strain, 255 - 190 * strain)
end

local last = near_cliff
for index = 1, PLANKS do
  local from, to = knot(index - 1), knot(index)
  local plank = CreateEntity(Physics_Rectangle, {
    name = "plank", sprite = "plank.png", width = 44, height = 12, mass = 0.5, drag = 0.5,
    pos = { (from[1] + to[1]) / 2, (from[2] + to[2]) / 2 }, angle = math.atan(to[2] - from[2], to[1] - from[1]),
  }):Spawn()
  plank:AddComponent(Link { other = last, anchor = from })
  last = plank
end
last:AddComponent(Link { other = far_cliff, anchor = knot(PLANKS) })

local function drop_crate(x, y)
  CreateEntity(Crate, { pos = { x, y } }):Spawn()
end

for x = 480, 800, 160 do drop_crate(x, 350) end
Events.ListenFor(function(msg)
  if msg.key == "space" then drop_crate(math.random(LEFT, RIGHT), 520) end
end, "KeyDown")

Timers.After(MOON_AFTER, function()
  CreateEntity(Physics_Circle, {
    name = "moon", sprite = "moon.png", radius = 64, mass = 90, pos = { 700, 800 },
  }):Spawn()
end)
