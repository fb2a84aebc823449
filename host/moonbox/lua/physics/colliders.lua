-- Collider components. On an entity, one has a `shape` there, which is the truth about its settings.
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
local COPIED = { "offset_x", "offset_y", table.unpack(SURFACE) }

records.declare(components.COMPONENT, { kept = "shape" })

--- Raises unless an entity has a body that will still be there once `replaced` has gone.
function colliders.need_body(component, entity, replaced)
  if entity.shapes and not (replaced and replaced.is_body) then return end
  fault.raise("%s needs a body, and %s has none. Add a RigidBody2DComponent first, in a slot of its own.",
    component.class.name, tostring(entity.object))
end

--- Makes a class a collider, whose shape is sized by one setting. Its spec's `get` and `set` take the record of the
--- collider or that of the shape.
function colliders.define(owner, kind, size_key, size)
  local store_size, fetch_size = size.set or function(record, value) record[size_key] = value end, size.get
  size.set = store_size

  local function transfer(from, to)
    for _, key in ipairs(COPIED) do to[key] = rawget(from, key) end
    store_size(to, size.check.parse(fetch_size(from)))
  end

  components.behave(owner, {
    check = colliders.need_body,
    attach = function(collider)
      collider.shape = shapes.add(collider.owner, kind)
      transfer(collider, collider.shape)
    end,
    detach = function(collider)
      transfer(collider.shape, collider)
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
    local store, fetch = spec.set or function(record, value) record[key] = value end, spec.get
    function spec.get(collider) return fetch(collider.shape or collider) end
    function spec.set(collider, ...)
      store(collider, ...)
      if not collider.shape then return end
      store(collider.shape, ...)
      changes.reshaped(collider.owner)
    end
    spec.field = not spec.is_pair or function(collider) return { spec.get(collider) } end
    declare_setting(key, spec)
  end

  declare("offset", property.pair("offset", 0.0, { doc = "From its entity's position, and turning with it." }))
  for _, key in ipairs(SURFACE) do
    declare(key, {
      check = validators.amount, doc = "The body's, unless set.",
      get = function(record) return record[key] or (record.owner or records.ENTITY.__index)[key] end,
    })
  end
  declare(size_key, size)
end

return colliders
