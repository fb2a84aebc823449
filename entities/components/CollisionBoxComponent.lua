--- An upright box that pushes nothing. In each tick, for each box of another entity in its world that it overlaps, it
--- emits "CollisionEvent" with `actor`, its own entity, and `other`.
local components = require "engine.entities.components"
local overlaps = require "engine.gameplay.overlaps"
local validators = require "engine.scripting.validators"

---@class CollisionBoxComponent: Component
---@field offset number[] a copy: assign to the field, not into it
CollisionBoxComponent = class("CollisionBoxComponent", Component)

CollisionBoxComponent.defaults = { offset = { 0, 0 } }

components.behave(CollisionBoxComponent, overlaps.active:track {})

local declare = require("engine.entities.property").of(CollisionBoxComponent, components.COMPONENT)

for _, side in ipairs { "width", "height" } do
  declare(side, {
    check = validators.size, field = true, doc = "Unset, it is the sprite's × scale, else 32.",
    get = function(box) return overlaps.side(box, side) end,
  })
end
declare("offset", {
  check = validators.vector, doc = "Of its centre from the entity's position. It does not turn with the entity.",
  keys = "offset_x offset_y",
  get = function(box) return box.offset_x, box.offset_y end,
  set = function(box, x, y) box.offset_x, box.offset_y = x or 0.0, y or 0.0 end,
  field = function(box) return { box.offset_x, box.offset_y } end,
})
