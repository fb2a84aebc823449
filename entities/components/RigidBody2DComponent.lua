--- Gives a plain Entity a body. Body's settings and methods then work on this component and on the entity.
local changes = require "engine.entities.changes"
local components = require "engine.entities.components"
local engine_class = require "engine.scripting.class"
local environment = require "engine.scripting.environment"
local fault = require "engine.core.fault"
local lifecycle = require "engine.entities.lifecycle"
local motion = require "engine.entities.motion"
local property = require "engine.entities.property"
local records = require "engine.entities.records"
local shapes = require "engine.physics.shapes"

---@class RigidBody2DComponent: Component
RigidBody2DComponent = class("RigidBody2DComponent", Component)

local COMPONENT, ENTITY = components.COMPONENT, records.ENTITY
records.declare(COMPONENT, { kept = "is_body waiting" })

local BODY = engine_class.parts[Body]
local METHODS = { "ApplyForce", "ApplyImpulse", "ApplyTorque", "GetContacts", "IsSleeping", "Wake" }
local UNSET = setmetatable({ shapes = {}, vx = 0.0, vy = 0.0, spin = 0.0 }, ENTITY)

local specs = {}
for _, spec in next, BODY.settings do specs[#specs + 1] = spec end
property.sort(specs)

-- On an entity, the settings are the entity's. Off one, they wait in `waiting`, each a list of its values.
local function getter(spec)
  return function(component)
    if component.owner then return spec.get(component.owner) end
    local waiting = component.waiting and component.waiting[spec.key]
    if waiting then return table.unpack(waiting) end
    return spec.get(UNSET)
  end
end

local function setter(spec)
  return function(component, ...)
    if component.owner then return spec.set(component.owner, ...) end
    component.waiting = component.waiting or {}
    component.waiting[spec.key] = ... ~= nil and { ... } or nil
  end
end

local declare = property.of(RigidBody2DComponent, COMPONENT)
for _, spec in ipairs(specs) do
  local get = getter(spec)
  local field = spec.key ~= "velocity" or function(component) return { get(component) } end
  declare(spec.key, {
    name = spec.name, check = spec.check, doc = spec.doc, fix = spec.fix, get = get, set = setter(spec),
    field = spec.is_prop ~= false and field, is_prop = spec.is_prop,
  })
end

for _, name in ipairs(METHODS) do
  ---@see Body
  RigidBody2DComponent[name] = function(self, ...)
    local entity = records.of(COMPONENT, self, name).owner
      or fault.raise("%s:%s needs an entity. Call entity:AddComponent(component) first.", self.class.name, name)
    local result = Body[name](entity.object, ...)
    return result == entity.object and self or result
  end
end

for name, method in next, BODY.members do
  if type(method) == "function" and not Entity[name] then
    engine_class.accessor(Entity, name, function(entity)
      local record = records.find(ENTITY, entity)
      return record and record.shapes and method
    end, function(entity, value) rawset(entity, name, value) end)
  end
end

local function check(component, entity, replaced)
  if entity.shapes and not (replaced and replaced.is_body) then
    fault.raise("%s: %s has a body already. Change that one's settings.", component.class.name, tostring(entity.object))
  end
  local mover = components.of_class(entity, environment.moonbox.PhysicsComponent)
  if mover and mover ~= replaced then
    fault.raise("%s: %s is moved by a PhysicsComponent, so it cannot have a body too. Remove that first.",
      component.class.name, tostring(entity.object))
  end
end

local function check_removal(component)
  for _, other in ipairs(component.owner.components) do
    if other.shape or other.joint or other == component.owner._fluid then
      fault.raise("%s cannot go while its %s needs the body. Remove that first.", tostring(component.object),
        other.class.name)
    end
  end
end

local function attach(component)
  local entity, waiting = component.owner, component.waiting or {}
  entity.shapes, component.is_body, component.waiting = {}, true, nil
  for _, spec in ipairs(specs) do
    if waiting[spec.key] then spec.set(entity, table.unpack(waiting[spec.key])) end
  end
end

local function detach(component)
  local entity, waiting = motion.changing(component.owner), {}
  for _, spec in ipairs(specs) do
    if rawget(entity, spec.key) ~= nil then waiting[spec.key], entity[spec.key] = { entity[spec.key] }, nil end
  end
  while entity.shapes[1] do shapes.remove(entity.shapes[1]) end
  changes.reshaped(entity)
  component.waiting, component.is_body = waiting, nil
  entity.shapes, entity.vx, entity.vy, entity.spin = nil, 0.0, 0.0, 0.0
  lifecycle.leave(entity)
end

components.behave(RigidBody2DComponent, {
  check = check, check_removal = check_removal, attach = attach, detach = detach,
  link = function(component) changes.reshaped(component.owner) end,
})
