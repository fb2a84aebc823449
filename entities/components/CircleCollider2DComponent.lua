--- A circle on its entity's body. It also has `offset`, `density`, `friction` and `restitution`.
local colliders = require "engine.physics.colliders"
local validators = require "engine.scripting.validators"

---@class CircleCollider2DComponent: Component
---@field shape CircleShape? its shape, while it is on an entity
CircleCollider2DComponent = class("CircleCollider2DComponent", Component)

colliders.define(CircleCollider2DComponent, "circle", "radius", {
  check = validators.size, doc = "16 unless set.",
  get = function(record) return record.radius or 16 end,
  set = function(record, radius) record.radius = radius or record.kind and 16 end,
})
