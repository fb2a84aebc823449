--- A circle on its entity's body. It also has `offset`, `density`, `friction` and `restitution`.
local colliders = require "engine.physics.colliders"
local validators = require "engine.scripting.validators"

---@class CircleCollider2DComponent: Component
---@field shape CircleShape? its shape, while it is on an entity
CircleCollider2DComponent = class("CircleCollider2DComponent", Component)

local function radius(collider) return collider.radius or 16 end

local declare = colliders.define(CircleCollider2DComponent, "circle", function(shape, collider)
  shape.radius = radius(collider)
end)

declare("radius", { check = validators.size, get = radius, doc = "16 unless set." })
