-- A scene that plays at random with every family of record, and lists all that its getters say.
-- Loose bodies keep apart, since the solver's memory of a contact comes back only closely.
local function any(list) return list[math.random(#list)] end
local function some(low, high) return low + math.random() * (high - low) end
local function amount() return some(0.1, 0.9) end
local function size() return some(8, 30) end
local function flag() return math.random() < 0.5 end
local function point() return { some(-20, 20), some(-20, 20) } end

Log = { rings = 0, messages = 0, touches = 0 }
Parts = {}

local function keep(part)
  Parts[#Parts + 1] = part
  return part
end

local VALUES = {
  SetVelocity = point, SetAngularVelocity = amount, SetMass = size, SetDensity = amount, SetFriction = amount,
  SetRestitution = amount, SetDrag = amount, SetAngularDrag = amount, SetGravityScale = amount, SetMargin = amount,
  SetFixedRotation = flag, SetFollowVector = flag, SetBullet = flag, SetOneWay = flag, SetWidth = size,
  SetHeight = size, SetRadius = size, SetOffset = point, SetAlpha = size, SetLayer = size, SetFlipX = flag,
  SetVisible = flag, SetScale = amount, ApplyForce = point, ApplyImpulse = point, ApplyTorque = size, SetLength = size,
  SetStiffness = size, SetDamping = amount, SetCollide = flag, SetCapacity = function() return math.random(9) end,
  SetHalfExtents = function() return { size(), size() } end, SetSprite = function() return "crate.png" end,
  SetColor = function() return { size(), size(), size() } end, AddTag = function() return any { "a", "b" } end,
}

local function change(subject)
  local names = {}
  for name in pairs(VALUES) do names[#names + 1] = subject[name] and name or nil end
  local name = names[1] and any(names)
  if name and (not subject.IsValid or subject:IsValid()) then subject[name](subject, VALUES[name]()) end
end

local function apart() return { 1000 * #Parts, 5000 } end

local function count(key)
  return function() Log[key] = Log[key] + 1 end
end

local MAKERS = {
  function() keep(keep(any { Physics_Rectangle, Physics_Circle, Physics_Polygon } { pos = apart() }:Spawn()).shape) end,
  function()
    local entity = Entity { pos = apart() }
    keep(entity:AddComponent(RigidBody2DComponent {}))
    local Collider = any { BoxCollider2DComponent, CircleCollider2DComponent, PolygonCollider2DComponent }
    keep(keep(entity:AddComponent(Collider {})).shape)
    keep(entity:Spawn())
  end,
  function()
    local entity = keep(Entity { pos = apart() }:Spawn())
    for _, Part in ipairs { PhysicsComponent, CollisionBoxComponent, InventoryComponent } do
      keep(entity:AddComponent(Part {}))
    end
  end,
  function()
    local x, y = table.unpack(apart())
    local body = Physics_Circle { pos = { x, y } }:Spawn()
    keep(body:AddComponent(SpringJoint { other_anchor = { x, y + 50 } }))
  end,
  function() keep(Timers.Every(amount() / 5, count "rings")) end,
  function() keep(Query(Physics_Circle):AddForce(size(), "vy / 10")) end,
  function() keep(Physics_Circle { pos = apart() }) end, -- not spawned
}

-- Characters on moving platforms, through a sensor.
local heroes = {}
for lane = 1, 3 do
  local y = -1000 * lane
  Physics_Rectangle { pos = { 0, y }, width = 9000, body_type = "kinematic", velocity = { some(-200, 200), 0 } }:Spawn()
  Physics_Rectangle { pos = { 0, y + 60 }, body_type = "static", sensor = true }:Spawn()
  heroes[lane] = Physics_Character { pos = { 0, y + 33 }, jump_speed = 200, OnCollisionBegin = count "touches" }:Spawn()
end
Events.ListenFor(count "messages", "Ping")

local ACTIONS = {
  function() any(MAKERS)() end,
  function() change(any(Parts)) end,
  function() change(any(Parts)) end,
  function() any(heroes):Jump() end,
  function() Events.Emit "Ping" end,
  function() Camera.Follow(any(heroes), { lag = amount() }) end,
}

function Act()
  any(heroes):Move(some(-1, 1))
  for _ = 1, 3 do (Parts[1] and any(ACTIONS) or any(MAKERS))() end
end

function Play(ticks)
  for _ = 1, ticks do
    Sim.Step(1)
    Act()
  end
end

local NEEDS_ARGUMENTS = { GetComponent = true, GetShared = true, GetCollides = true }
local OF_THE_LAST_STEP = { GetForce = true }

local function note(seen, path, value)
  if type(value) == "table" and not getmetatable(value) then
    for key, item in pairs(value) do note(seen, path .. "." .. key, item) end
  else
    seen[path] = type(value) == "number" and value or tostring(value)
  end
end

function Observe()
  local seen, subjects = {}, table.move(Parts, 1, #Parts, #Entities.All() + 1, Entities.All())
  for index, subject in ipairs(subjects) do
    for name, getter in pairs(getmetatable(subject)) do
      if (name:find "^Get%u" or name:find "^Is%u") and not (NEEDS_ARGUMENTS[name] or OF_THE_LAST_STEP[name]) then
        note(seen, ("%d %s %s"):format(index, subject.class.name, name), { pcall(getter, subject) })
      end
    end
  end
  note(seen, "the rest", { Log, Sim.Tick(), Camera.GetPos() })
  return seen
end
