--- A box on its entity's body. It also has `offset`, `density`, `friction` and `restitution`.
local colliders = require "engine.physics.colliders"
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

local half_extents = colliders.pair("half_extents", HALF_SIZES, 16.0, "Half its width and height; 16 unless set.")

local declare = colliders.define(BoxCollider2DComponent, "box", function(shape, collider)
  local half_width, half_height = half_extents.get(collider)
  shape.width, shape.height = 2 * half_width, 2 * half_height
end)

declare("half_extents", half_extents)
