--- A polygon on its entity's body, convex or concave. It also has `offset`, `density`, `friction` and `restitution`.
local colliders = require "engine.physics.colliders"
local geometry = require "engine.physics.geometry"
local points = require "engine.physics.points"

---@class PolygonCollider2DComponent: Component
---@field shape PolygonShape? its shape, while it is on an entity
PolygonCollider2DComponent = class("PolygonCollider2DComponent", Component)

colliders.define(PolygonCollider2DComponent, "polygon", "points", {
  check = points.POLYGON, doc = "From its entity's position, in either winding. A 32×32 square unless set.",
  get = function(record) return points.paired(geometry.corners(record)) end,
})
