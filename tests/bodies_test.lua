-- luacheck: read globals test
local GRAVITY = 980

local function floor()
  return CreateEntity(Physics_Rectangle, { pos = { 0, -50 }, width = 2000, height = 100, body_type = "static" }):Spawn()
end

local function ball(x, y)
  return CreateEntity(Physics_Circle, { pos = { x, y }, radius = 10, mass = 1 }):Spawn()
end

test("a body gains the speed of gravity in a second", function()
  local falling = ball(0, 0)
  Sim.Step(60)
  Check.Near({ falling:GetVelocity() }, { 0, -GRAVITY }, 0.01)
end)

test("an impulse is divided by the mass", function()
  local body = ball(0, 0):SetMass(4)
  body:ApplyImpulse(100, 0)
  Check.Near(body:GetVelocity(), 25)
end)

test("a circle and a rectangle come to rest on their edges", function()
  floor()
  local circle = ball(0, 60)
  local rectangle = CreateEntity(Physics_Rectangle, { pos = { 100, 60 }, width = 40, height = 30 }):Spawn()
  Sim.Step(180)
  Check.Near({ circle:GetPos() }, { 0, 10 }, 1)
  Check.Near({ rectangle:GetPos() }, { 100, 15 }, 1)
end)

test("a rope bears the weight that hangs from it", function()
  local weight = ball(0, 0)
  local rope = weight:AddComponent(RopeJoint { other_anchor = { 0, 100 } })
  Sim.Step(60)
  Check.Near({ weight:GetPos() }, { 0, 0 }, 1)
  Check.Near(rope:GetForce(), GRAVITY, 5)
end)

test("a pendulum keeps its length", function()
  local bob = ball(100, 0)
  bob:AddComponent(PivotJoint { anchor = { 0, 0 } })
  Sim.Step(20)
  local x, y = bob:GetPos()
  assert(y < -20)
  Check.Near(math.sqrt(x * x + y * y), 100, 1)
end)

test("a character walks at its speed, and jumps only from the ground", function()
  floor()
  local hero = CreateEntity(Physics_Character, { pos = { 0, 21 }, width = 20, height = 40 }):Spawn()
  for _ = 1, 60 do
    hero:Move(1)
    Sim.Step()
  end
  Check.Near(hero:GetVelocity(), hero.walk_speed, 1)
  assert(hero:Jump())
  Sim.Step(10)
  assert(not hero:Jump())
end)

test("an expected error is told by its message, not by its file", function()
  Check.Raises(function() Check.Raises(function() error("x") end, "_test") end, "expected an error with")
end)
