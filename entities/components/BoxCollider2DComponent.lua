--- A box on its entity's body. It also has `offset`, `density`, `friction` and `restitution`.
local colliders = require "engine.physics.colliders"
local geometry = require "engine.physics.geometry"
local property = require "engine.entities.property"
local validators = require "engine.scripting.validators"

---@class BoxCollider2DComponent: Component
---@field shape BoxShape? its shape, while it is on an entity
BoxCollider2DComponent = class("BoxCollider2DComponent", Component)

local HALF_SIZES = {
  needs = "two positive numbers",
  type = validators.vector.type,
  parse = function(...)
    local x, y = validators.vector.parse(...)
    if validators.size.parse(x) and validators.size.parse(y) then return x, y end
  end,
}

local half_extents = property.pair("half_extents", 16.0, {
  check = HALF_SIZES, doc = "Half its width and height; 16 unless set.",
})

local get, set = half_extents.get, half_extents.set

function half_extents.get(record)
  if record.kind then return geometry.width(record) / 2, geometry.height(record) / 2 end
  return get(record)
end

function half_extents.set(record, x, y)
  if record.kind then record.width, record.height = 2 * (x or 16.0), 2 * (y or 16.0) else set(record, x, y) end
end

colliders.define(BoxCollider2DComponent, "box", "half_extents", half_extents)
