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

components.behave(PhysicsComponent, {
  check = function(_, entity)
    if not entity.shapes then return end
    fault.raise("A PhysicsComponent moves a plain Entity, and %s has a body. Use the body's own SetVelocity, SetDrag "
      .. "and SetFollowVector.", tostring(entity.object))
  end,
  link = function(glider) physics_component.active:set(glider, true) end,
  unlink = function(glider) physics_component.active:set(glider, false) end,
  detach = function(glider)
    local entity = motion.changing(glider.owner)
    if not entity.shapes then entity.vx, entity.vy = 0.0, 0.0 end
  end,
})

local function push(self, method, ...)
  return records.writable(COMPONENT, self, method), validators.need(validators.call_name(self, method), validators.vector, ...)
end

--- Pushes for this tick.
---@param fx number
---@param fy number
---@overload fun(force: number[])
---@return self
function PhysicsComponent:ApplyForce(...)
  local glider, fx, fy = push(self, "ApplyForce", ...)
  if glider then glider.force_x, glider.force_y = (glider.force_x or 0) + fx, (glider.force_y or 0) + fy end
  return self
end

--- Changes the velocity at once.
---@param ix number
---@param iy number
---@overload fun(impulse: number[])
---@return self
function PhysicsComponent:ApplyImpulse(...)
  local glider, ix, iy = push(self, "ApplyImpulse", ...)
  if glider then physics_component.kick(glider, ix, iy) end
  return self
end

local declare = require("engine.entities.property").of(PhysicsComponent, COMPONENT)

local function stored(key, default)
  return function(glider, value) glider[key] = value or default end
end

declare("velocity", {
  check = validators.vector, doc = "In pixels a second.",
  get = function(glider) return glider.vx, glider.vy end,
  set = function(glider, vx, vy) glider.vx, glider.vy = vx or 0.0, vy or 0.0 end,
  field = function(glider) return { glider.vx, glider.vy } end,
})
declare("mass", { check = validators.positive, set = stored("mass", 1), field = true, doc = "What a push is divided by." })
declare("drag", {
  check = validators.amount, set = stored("drag", 0), field = true, doc = "In each tick, v = v × max(0, 1 − drag × dt).",
})
declare("follow_vector", { check = validators.flag, field = true, doc = "Turns the entity to face its velocity." })
