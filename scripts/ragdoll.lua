-- Ragdolls on a flight of stairs.
local STAIRS, RUN, RISE = 8, 75, 48

local function stone(props)
  props.body_type, props.color = "static", "#39405a"
  return CreateEntity(props.points and Physics_Polygon or Physics_Rectangle, props):Spawn()
end

CreateEntity(Backdrop, { pos = { 640, 360 } }):Spawn()
CreateEntity(Caption, { text = "Drag with the mouse    Space throws another" }):Spawn()
CreateEntity(Hand):Spawn()
stone { name = "ground", pos = { 640, 0 }, width = 1280, height = 120 }
for _, x in ipairs { -20, 1300 } do stone { pos = { x, 2000 }, width = 40, height = 4000 } end

local stairs = { { 0, 60 }, { 0, 60 + STAIRS * RISE } }
for step = 1, STAIRS do
  local x, y = 100 + step * RUN, 60 + (STAIRS - step) * RISE
  table.insert(stairs, { x, y + RISE })
  table.insert(stairs, { x, y })
end
stone { name = "stairs", points = stairs }

for level = 0, 3 do CreateEntity(Crate, { pos = { 860, 82 + 44 * level }, density = 0.3 }):Spawn() end

local puppet = CreateEntity(Ragdoll, { name = "puppet", pos = { 1090, 400 }, color = "#f59ac2", group = "puppet" })
puppet:Spawn().limbs["near hand"]:AddComponent(RopeJoint { anchor = { 1108, 371 }, other_anchor = { 1040, 640 } })

local function throw(name)
  CreateEntity(Ragdoll, { name = name, pos = { 110, 570 }, velocity = { math.random(430, 520), 60 } }):Spawn()
end

throw("first")
Events.ListenFor(function(msg)
  if msg.key == "space" then throw() end
end, "KeyDown")
