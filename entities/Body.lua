--- An entity that the physics moves. A bare Body has mass 1 and no shape.
local changes = require "engine.entities.changes"
local fault = require "engine.core.fault"
local forces = require "engine.physics.forces"
local groups = require "engine.physics.groups"
local lifecycle = require "engine.entities.lifecycle"
local mass = require "engine.physics.mass"
local motion = require "engine.entities.motion"
local records = require "engine.entities.records"
local shapes = require "engine.physics.shapes"
local space = require "engine.physics.space"
local validators = require "engine.scripting.validators"

local ENTITY = records.ENTITY
local changing, changed, reshaped = motion.changing, changes.changed, changes.reshaped

---@class Body: Entity
---@field shape Shape? its first shape
Body = class("Body", Entity)

lifecycle.equip(Body, function(record) record.shapes = {} end)

--- Starts each entity of this class with one shape, `self.shape`, and gives the entity some of its settings.
---@param kind "box"|"circle"|"polygon"|"segment"|"chain"
---@param settings? string[]
function Body.static:HasShape(kind, settings) shapes.build_in(self, kind, settings) end

--- Adds a box, and gives the shape.
---@param options BoxShape.Props such as { width = 40, height = 10, offset = { 0, 5 } }
---@return BoxShape
function Body:AddBox(options) return shapes.add_to(self, "AddBox", "box", options) end

--- Adds a circle, and gives the shape.
---@param options CircleShape.Props such as { radius = 8, offset = { 0, 5 } }
---@return CircleShape
function Body:AddCircle(options) return shapes.add_to(self, "AddCircle", "circle", options) end

--- Adds a polygon, convex or concave, in either winding.
---@param options PolygonShape.Props such as { points = { { 0, 0 }, { 20, 0 }, { 0, 20 } } }
---@return PolygonShape
function Body:AddPolygon(options) return shapes.add_to(self, "AddPolygon", "polygon", options) end

--- Adds a line with round ends.
---@param options SegmentShape.Props such as { from = { 0, 0 }, to = { 40, 0 }, radius = 2 }
---@return SegmentShape
function Body:AddSegment(options) return shapes.add_to(self, "AddSegment", "segment", options) end

--- Adds a line through several points, with smooth joins.
---@param options ChainShape.Props such as { points = { { 0, 0 }, { 40, 5 }, { 80, 0 } }, loop = false }
---@return ChainShape
function Body:AddChain(options) return shapes.add_to(self, "AddChain", "chain", options) end

--- A new list of its shapes.
---@return Shape[]
function Body:GetShapes() return records.objects(records.of(ENTITY, self, "GetShapes").shapes) end

shapes.declare_field(Body)

--- Pushes for this tick, at the centre of mass or at a world point.
---@param fx number
---@param fy number
---@param x? number
---@param y? number
---@return self
---@overload fun(force: number[], point?: number[])
Body.ApplyForce = forces.force

--- Changes the velocity at once, as a blow at the centre of mass or at a world point would.
---@param ix number
---@param iy number
---@param x? number
---@param y? number
---@return self
---@overload fun(impulse: number[], point?: number[])
Body.ApplyImpulse = forces.impulse

--- Twists for this tick, counter-clockwise.
---@param torque number
---@return self
Body.ApplyTorque = forces.torque

--- How fast its centre of mass moves, in pixels a second.
---@return number vx
---@return number vy
Body.GetVelocity = motion.getter("GetVelocity", "vx", "vy")

--- How fast it turns counter-clockwise, in radians a second.
---@return number spin
Body.GetAngularVelocity = motion.getter("GetAngularVelocity", "spin")

--- Whether it has come to rest, and is left out of the step until something wakes it.
---@return boolean
function Body:IsSleeping() return space.is_sleeping(records.of(ENTITY, self, "IsSleeping")) end

--- Wakes it, and all that rest with it.
---@return self
function Body:Wake()
  local record = records.writable(ENTITY, self, "Wake")
  if record then changing(record) end
  return self
end

--- What it touches or senses now, asleep or awake.
---@return Body[] others in creation order
function Body:GetContacts()
  return records.objects(space.touching(records.of(ENTITY, self, "GetContacts")))
end

local declare = require("engine.entities.property").of(Body, ENTITY)

local function weight(record) return (mass.of(record)) end
local function moment(record) return (select(2, mass.of(record))) end

declare("body_type", {
  check = validators.choice("dynamic", "static", "kinematic"), default = "dynamic",
  doc = "Moved by forces, never moved, or moved by its velocity alone.",
  changed = function(record)
    changed(changing(record))
    if record.body_type == "static" then record.vx, record.vy, record.spin = 0.0, 0.0, 0.0 end
  end,
})
declare("mass", {
  check = validators.positive, get = weight, changed = reshaped, doc = "Overrides what the shapes give.",
  field = function(record) return record.mass or record.spawned and weight(record) end,
  fix = 'For a body that never moves, use SetBodyType("static").',
})
declare("rotinertia", {
  name = "RotInertia", check = validators.positive, get = moment, changed = reshaped,
  doc = "Overrides what the shapes give.",
  field = function(record) return record.rotinertia or record.spawned and moment(record) end,
})
declare("density", {
  check = validators.positive, default = 1, changed = reshaped, doc = "At 1, a 32×32 square weighs 1.",
})
declare("friction", {
  check = validators.amount, default = 0.5, changed = changed, doc = "Two surfaces have the geometric mean of theirs.",
})
declare("restitution", {
  check = validators.amount, default = 0, changed = changed, doc = "Bounce, from 0 to 1. Two surfaces have the larger.",
})
declare("velocity", {
  check = validators.vector, motion = { "vx", "vy" }, doc = "In pixels a second.",
  get = function(record) return motion.current(record).vx, record.vy end,
  set = function(record, vx, vy)
    motion.set(record, "vx", vx or 0)
    motion.set(record, "vy", vy or 0)
  end,
})
declare("angular_velocity", {
  check = validators.number, motion = { "spin" }, doc = "In radians a second.",
  get = function(record) return motion.current(record).spin end,
  set = function(record, spin) motion.set(record, "spin", spin or 0) end,
})

local function stop_turning(record)
  if not mass.can_turn(record) then changing(record).spin = 0.0 end
  changed(record)
end

declare("fixed_rotation", { check = validators.flag, changed = stop_turning, doc = "No blow or torque turns it." })
declare("follow_vector", { check = validators.flag, changed = stop_turning, doc = "It faces its velocity." })
declare("gravity_scale", {
  check = validators.number, default = 1, changed = changed, doc = "How much gravity it feels.",
})
declare("drag", {
  check = validators.amount, default = 0, changed = changed, doc = "Each tick, v = v × max(0, 1 − k·dt).",
})
declare("angular_drag", { check = validators.amount, default = 0, changed = changed, doc = "Drag on its spin." })
declare("sensor", {
  check = validators.flag, doc = "It notices collisions, and stops nothing.",
  set = function(record, is_sensor)
    if record._fluid and not is_sensor then
      fault.raise("%s is a fluid, so it cannot be solid. Remove its FluidComponent first.", tostring(record.object))
    end
    record.sensor = is_sensor
    changed(record)
  end,
})
declare("surface_speed", {
  check = validators.number, default = 0, is_prop = false, changed = changed,
  doc = "A conveyor's: its surface runs clockwise, so its top carries things toward +x.",
})
declare("one_way", { check = validators.flag, changed = changed, doc = "It is solid from above only." })
declare("bullet", { check = validators.flag, changed = changed, doc = "It passes through no body, however fast." })
declare("margin", {
  check = validators.amount, default = 0, changed = reshaped, doc = "A weightless skin on every side.",
})
declare("group", {
  check = validators.text, default = groups.DEFAULT, changed = changed, doc = "For World:SetCollides.",
})
