--- Moves an entity that has no body. In each tick: drag, then facing, then position. It feels no gravity.
local components = require "engine.entities.components"
local fault = require "engine.core.fault"
local motion = require "engine.entities.motion"
local physics_component = require "engine.gameplay.physics_component"
local records = require "engine.entities.records"
local validators = require "engine.scripting.validators"

local COMPONENT = components.COMPONENT

---@class PhysicsComponent: Component
---@field velocity number[] a copy: assign to the field, not into it
PhysicsComponent = class("PhysicsComponent", Component)

PhysicsComponent.defaults = { velocity = { 0, 0 }, mass = 1, drag = 0 }

components.behave(PhysicsComponent, physics_component.active:track {
  check = function(_, entity)
    if not entity.shapes then return end
    fault.raise("A PhysicsComponent moves a plain Entity, and %s has a body. Use the body's own SetVelocity, SetDrag "
      .. "and SetFollowVector.", tostring(entity.object))
  end,
  detach = function(mover)
    local entity = motion.changing(mover.owner)
    if not entity.shapes then entity.vx, entity.vy = 0.0, 0.0 end
  end,
})

local function push(self, method, ...)
  return records.writable(COMPONENT, self, method), validators.need(validators.call_name(self, method),
    validators.vector, ...)
end

--- Pushes for this tick.
---@param fx number
---@param fy number
---@overload fun(force: number[])
---@return self
function PhysicsComponent:ApplyForce(...)
  local mover, fx, fy = push(self, "ApplyForce", ...)
  if mover then mover.force_x, mover.force_y = (mover.force_x or 0) + fx, (mover.force_y or 0) + fy end
  return self
end

--- Changes the velocity at once.
---@param ix number
---@param iy number
---@overload fun(impulse: number[])
---@return self
function PhysicsComponent:ApplyImpulse(...)
  local mover, ix, iy = push(self, "ApplyImpulse", ...)
  if mover then physics_component.kick(mover, ix, iy) end
  return self
end

local declare = require("engine.entities.property").of(PhysicsComponent, COMPONENT)

local function stored(key, default)
  return function(mover, value) mover[key] = value or default end
end

declare("velocity", {
  check = validators.vector, doc = "In pixels a second.",
  get = function(mover) return mover.vx, mover.vy end,
  set = function(mover, vx, vy) mover.vx, mover.vy = vx or 0.0, vy or 0.0 end,
  field = function(mover) return { mover.vx, mover.vy } end,
})
declare("mass", {
  check = validators.positive, set = stored("mass", 1), field = true, doc = "What a push is divided by.",
})
declare("drag", {
  check = validators.amount, set = stored("drag", 0), field = true,
  doc = "In each tick, v = v × max(0, 1 − drag × dt).",
})
declare("follow_vector", { check = validators.flag, field = true, doc = "Turns the entity to face its velocity." })
