-- A belt loads a lift, which sinks against its counterweight until the river floats the load away.
local WATER_LEVEL, BELT_LEVEL = 190, 520
local LIFT_X, WEIGHT_X, WHEEL_LEVEL = 610, 900, 600
local STONE = "#39405a"

CreateEntity(Backdrop, { pos = { 640, 360 } }):Spawn()
CreateEntity(Caption, { text = "Drag with the mouse    Space reverses the belt" }):Spawn()
CreateEntity(Hand):Spawn()

local function block(x, y, width, height, props)
  props.pos, props.width, props.height = { x, y }, width, height
  return CreateEntity(Physics_Rectangle, props):Spawn()
end

block(640, 10, 1600, 40, { body_type = "static", color = STONE })

local river = block(640, WATER_LEVEL / 2, 1600, WATER_LEVEL, {
  name = "river", body_type = "static", sensor = true, color = "#3d8bfd", alpha = 130, layer = 1,
  group = "water",
})
river:AddComponent(FluidComponent { density = 2, drag = 5, flow = { 140, 0 } })
Worlds[1]:SetCollides("water", "dry", false)

local belt = block(250, BELT_LEVEL, 540, 24, {
  name = "belt", body_type = "static", friction = 1, color = STONE,
}):SetSurfaceSpeed(90)

function belt:Draw()
  local travel = Sim.Time() * self:GetSurfaceSpeed() % 30
  for x = -20 + travel, 515, 30 do Draw.Circle(x, BELT_LEVEL + 8, 2, { color = "#e8dcc0", fill = true }) end
end

local lift = block(LIFT_X, 440, 170, 14, { name = "lift", sprite = "plank.png", mass = 12, group = "dry" })
lift:AddComponent(SliderJoint { axis = { 0, 1 }, limits = { -340, 0 }, damping = 6, visible = false })

local weight = block(WEIGHT_X, 330, 44, 44, { name = "weight", sprite = "stone.png", mass = 26 })
lift:AddComponent(PulleyJoint {
  other = weight, ratio = 2, wheel = { LIFT_X, WHEEL_LEVEL }, other_wheel = { WEIGHT_X, WHEEL_LEVEL },
})

local Cargo = class("Cargo", Physics_Rectangle)

Cargo.defaults = { sprite = "crate.png", width = 40, height = 40, density = 1.2 }

function Cargo:Think()
  if math.abs(self:GetPos() - 640) > 700 then self:Remove() end
end

local function deliver()
  for x = 100, 200, 50 do CreateEntity(Cargo, { pos = { x, BELT_LEVEL + 60 } }):Spawn() end
end

deliver()
Timers.Every(14, deliver)

Events.ListenFor(function(msg)
  if msg.key == "space" then belt:SetSurfaceSpeed(-belt:GetSurfaceSpeed()) end
end, "KeyDown")
