-- luacheck: allow defined top, ignore 131
-- Makes random calls to the physics, with bad values among them, between ticks and from inside hooks.
local MOST_ENTITIES = 30
local BAD = { 0 / 0, math.huge, -math.huge, -1, 0, 1e300, "x", true, false, {}, { 0 / 0, 1 }, { {}, {} }, print }
local EXTREME = { 1e12, -1e12, 1e9, 1e6, 1e-3, 1e-9 }

local entities, parts = {}, {}

local function any(list) return list[math.random(math.max(#list, 1))] end

local function number(low, high)
  local roll = math.random()
  if roll < 0.06 then return any(BAD) end
  if roll < 0.06 + Sim.Args.extremes then return any(EXTREME) end
  return low + math.random() * (high - low)
end

local function size() return number(1, 60) end
local function amount() return number(0, 1.2) end
local function point() return { number(-120, 120), number(-20, 200) } end
local function speed() return { number(-3000, 3000), number(-3000, 3000) } end
local function flag() return math.random() < 0.05 and any(BAD) or math.random() < 0.4 end
local function entity() return any(entities) end
local function group() return any { "a", "b", "default" } end

local function outline()
  local points, count = {}, math.random(2, 8)
  for at = 1, count do
    local radius, angle = math.random(5, 40), 2 * math.pi * at / count
    points[at] = math.random() < 0.03 and point() or { radius * math.cos(angle), radius * math.sin(angle) }
  end
  return points
end

local BODY = {
  SetPos = point, SetAngle = size, SetVelocity = speed, SetAngularVelocity = size, SetMass = size, SetRotInertia = size,
  SetDensity = size, SetFriction = amount, SetRestitution = amount, SetDrag = amount, SetAngularDrag = amount,
  SetGravityScale = amount, SetMargin = amount, SetFixedRotation = flag, SetFollowVector = flag, SetSensor = flag,
  SetOneWay = flag, SetBullet = flag, SetGroup = group, ApplyForce = speed, ApplyImpulse = speed, ApplyTorque = size,
  SetWidth = size, SetRadius = size, SetPoints = outline, Wake = flag, IsSleeping = flag, GetContacts = flag,
  SetSurfaceSpeed = size,
  SetWorld = function() return math.random(5) // 4 + 1 end,
  SetBodyType = function() return any { "dynamic", "dynamic", "static", "kinematic" } end,
}

local PART = {
  SetOther = entity, SetAnchor = point, SetOtherAnchor = point, SetAxis = point, SetLength = size, SetStiffness = size,
  SetDamping = amount, SetRate = size, SetRatio = amount, SetLimits = point, SetMaxForce = size, SetCollide = flag,
  SetBreakForce = function() return number(0, 1e5) end, GetForce = flag, SetOffset = point, SetRadius = size,
  SetPoints = outline, SetHalfExtents = point, SetDensity = amount, SetTo = point, Remove = flag,
  SetWheel = point, SetOtherWheel = point, SetFlow = speed, SetDrag = amount,
}

local WORLD = {
  SetGravity = function() return { 0, number(-1000, 100) } end, SetSleeping = flag, SetMetre = size,
  SetIterations = function() return math.random(0, 30) end, SetSubsteps = function() return math.random(0, 3) end,
}

local function call_one(target, methods)
  local names = {}
  for name in pairs(methods) do names[#names + 1] = target and target[name] and name or nil end
  local name = any(names)
  if name then target[name](target, methods[name]()) end
end

local function keep(list, item) list[math.min(#list + 1, math.random(60))] = item end

local function create()
  if Entities.Count() >= MOST_ENTITIES then return any(Entities.All()):Remove() end
  local kind = any { Physics_Rectangle, Physics_Circle, Physics_Polygon, Physics_Chain, Body, Entity }
  local made = CreateEntity(kind, { pos = point() })
  keep(entities, made)
  for _, hook in ipairs { "OnCollisionBegin", "OnCollisionStay", "OnCollisionEnd", "OnRemove", "Think" } do
    made[hook] = function() return math.random() < 0.05 and act() end
  end
  if kind == Entity then keep(parts, made:AddComponent(RigidBody2DComponent {})) end
  if math.random() < 0.9 then made:Spawn() end
end

local function add_component()
  local kind = any {
    PivotJoint, WeldJoint, DistanceJoint, RopeJoint, SpringJoint, SliderJoint, WheelJoint, MotorJoint, GearJoint,
    PulleyJoint, FluidComponent,
    BoxCollider2DComponent, CircleCollider2DComponent, PolygonCollider2DComponent, RigidBody2DComponent,
  }
  local part = kind { other = math.random() < 0.7 and entity() or nil, OnRemove = act }
  local owner = entity()
  if kind == PulleyJoint then part:SetWheel(point()):SetOtherWheel(point()) end
  if kind == FluidComponent and owner.SetSensor then owner:SetSensor(true) end
  keep(parts, owner:AddComponent(part))
end

local function add_shape()
  local body = entity()
  if not body.AddBox then return end
  keep(parts, math.random() < 0.5 and body:AddPolygon { points = outline() }
    or body:AddSegment { from = point(), to = point(), radius = amount() })
end

local function change_body() call_one(entity(), BODY) end
local function change_part() call_one(any(parts), PART) end

local ACTIONS = {
  create, create, add_component, add_component, add_shape, change_part, change_part, change_part,
  change_body, change_body, change_body, change_body, change_body, change_body,
  function() call_one(any(Worlds), WORLD) end,
  function() entity():Remove() end,
  function() entity():SetComponent(math.random(3), nil) end,
  function() Worlds[1]:SetCollides(group(), group(), flag()) end,
  function() Worlds[1]:Raycast(size(), size(), number(-99, 99), number(-99, 99)) end,
  function() Worlds[1]:RaycastAll(size(), size(), number(-99, 99), number(-99, 99), { radius = amount() }) end,
}

-- A refusal names the call and says what it needs or cannot do. Anything else is the engine's own failure.
failures = {}

function act()
  local ok, message = pcall(entities[1] and any(ACTIONS) or create)
  if not ok and (message:find("attempt to") or message:find("moonbox failed") or message:find("bad argument")) then
    failures[#failures + 1] = message
  end
end

local function check(each)
  local x, y = each:GetPos()
  assert(x == x and y == y and each:GetAngle() == each:GetAngle(), "NaN")
  for _, other in ipairs(each.GetContacts and each:GetContacts() or {}) do
    assert(other:IsSpawned() and other:GetWorld() == each:GetWorld(), "a contact with what is not there")
  end
end

function play(ticks)
  CreateWorld()
  floor()
  for _ = 1, ticks do
    for _ = 1, 6 do act() end
    Sim.Step(math.random() < 0.02 and 70 or 1)
    for _, each in ipairs(Entities.All()) do check(each) end
  end
end

--- The number of bodies that each world should have.
function census()
  local counts = { 0, 0 }
  for _, each in ipairs(Entities.All()) do
    if each:IsSpawned() and each.GetContacts then counts[each:GetWorld()] = counts[each:GetWorld()] + 1 end
  end
  return counts
end
