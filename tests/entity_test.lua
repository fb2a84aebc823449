-- luacheck: read globals test
test("an entity is in no world until it is spawned", function()
  local entity = CreateEntity(Entity)
  assert(entity:IsValid() and not entity:IsSpawned())
  assert(entity:Spawn():IsSpawned())
end)

test("a removed entity leaves the entity table", function()
  local entity = CreateEntity(Entity):Spawn()
  entity:Remove()
  Check.Equal({ entity:IsValid(), Entities.Count() }, { false, 0 })
end)

test("a timer fires once, after its seconds", function()
  local ticks = {}
  CreateEntity(Entity):Spawn():After(0.5, function() table.insert(ticks, Sim.Tick()) end)
  Sim.Step(90)
  Check.Equal(ticks, { 30 })
end)

test("a component takes the first free slot", function()
  local entity = CreateEntity(Entity)
  local first = entity:AddComponent(Component())
  entity:AddComponent(Component())
  entity:RemoveComponent(first)
  Check.Equal(entity:AddComponent(Component()), entity:GetComponent(1))
end)

test("a PhysicsComponent glides at its velocity", function()
  local entity = CreateEntity(Entity, { pos = { 0, 0 } }):Spawn()
  entity:AddComponent(PhysicsComponent { velocity = { 60, -30 } })
  Sim.Step(60)
  Check.Near({ entity:GetPos() }, { 60, -30 })
end)

test("two CollisionBoxComponents that overlap each hear of it", function()
  local heard = 0
  Events.ListenFor(function() heard = heard + 1 end, "CollisionEvent")
  for _, x in ipairs { 0, 20, 200 } do
    CreateEntity(Entity, { pos = { x, 0 } }):Spawn():AddComponent(CollisionBoxComponent())
  end
  Sim.Step()
  Check.Equal(heard, 2)
end)
