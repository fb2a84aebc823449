-- Collider components. Each keeps its settings, and while it is on an entity has a `shape` there that copies them.
local changes = require "entities.changes"
local class = require "scripting.class"
local components = require "entities.components"
local fault = require "core.fault"
local property = require "entities.property"
local records = require "entities.records"
local shapes = require "physics.shapes"
local validators = require "scripting.validators"

local colliders = {}

local SURFACE = { "density", "friction", "restitution" }

--- Raises unless an entity has a body that will still be there once `replaced` has gone.
function colliders.need_body(component, entity, replaced)
  if entity.shapes and not (replaced and replaced.is_body) then return end
  fault.raise("%s needs a body, and %s has none. Add a RigidBody2DComponent first, in a slot of its own.",
    component.class.name, tostring(entity.object))
end

--- Makes a class a collider. `fit(shape, collider)` sizes the shape. Gives a function that declares settings.
function colliders.define(owner, kind, fit)
  local function update(collider)
    local shape = collider.shape
    if not shape then return end
    for _, key in ipairs(SURFACE) do shape[key] = collider[key] end
    shape.offset_x, shape.offset_y = collider.offset_x, collider.offset_y
    fit(shape, collider)
    changes.reshaped(shape.owner)
  end

  components.behave(owner, {
    check = colliders.need_body,
    attach = function(collider) collider.shape = shapes.add(collider.owner, kind) end,
    link = update,
    detach = function(collider)
      shapes.remove(collider.shape)
      collider.shape = nil
    end,
  })
  class.accessor(owner, "shape", function(self)
    local shape = records.of(components.COMPONENT, self, "shape").shape
    return shape and shape.object
  end, function() fault.raise("A collider's shape cannot be assigned. Use the collider's setters.") end)

  local declare_setting = property.of(owner, components.COMPONENT)
  local function declare(key, spec)
    local store = spec.set or function(collider, value) collider[key] = value end
    function spec.set(collider, ...)
      store(collider, ...)
      update(collider)
    end
    spec.field = spec.field or true
    declare_setting(key, spec)
  end

  declare("offset", colliders.pair("offset", validators.vector, 0.0, "From its entity's position, and turning with it."))
  for _, key in ipairs(SURFACE) do
    declare(key, {
      check = validators.amount, doc = "The body's, unless set.",
      get = function(collider) return collider[key] or (collider.owner or records.ENTITY.__index)[key] end,
    })
  end
  return declare
end

--- The spec of a setting of two numbers, kept as key_x and key_y. As a field, it reads as a list.
function colliders.pair(key, check, default, doc)
  local key_x, key_y = key .. "_x", key .. "_y"
  local function get(record) return record[key_x] or default, record[key_y] or default end
  return {
    check = check, doc = doc, get = get,
    set = function(record, x, y) record[key_x], record[key_y] = x, y end,
    field = function(record) return { get(record) } end,
  }
end

return colliders
