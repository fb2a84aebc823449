--- Anything in the world: it has an id, a pose and a look, and no physics.
local changes = require "engine.entities.changes"
local components = require "engine.entities.components"
local engine_class = require "engine.scripting.class"
local fault = require "engine.core.fault"
local fields = require "engine.net.shared_fields"
local hooks = require "engine.entities.hooks"
local lifecycle = require "engine.entities.lifecycle"
local motion = require "engine.entities.motion"
local pausing = require "engine.entities.pausing"
local property = require "engine.entities.property"
local provenance = require "engine.scripting.provenance"
local rebuilding = require "engine.entities.rebuilding"
local records = require "engine.entities.records"
local sequences = require "engine.gameplay.sequences"
local sprites = require "engine.render.sprites"
local state = require "engine.core.state"
local tables = require "engine.core.tables"
local timers = require "engine.gameplay.timers"
local validators = require "engine.scripting.validators"
local worlds = require "engine.physics.worlds"

local ENTITY = records.ENTITY
local restyled, reshaped = changes.restyled, changes.reshaped

---@class Entity
---@field world World the world that it is in
Entity = class("Entity")

--- The same as `CreateEntity(Class, ...)`.
---@param ... any for `initialize`; a plain table first is the entity's props
---@return self
function Entity.static:new(...)
  engine_class.need(self, "new")
  local entity = lifecycle.create_as(nil, self, ...)
  return entity
end

function Entity:__tostring() return records.title(records.of(ENTITY, self, "__tostring")) end

--- What `Entities.Get` finds it by.
---@return integer id counts up from 1, and is never reused
function Entity:GetID()
  provenance.read_an_id = true
  return records.of(ENTITY, self, "GetID").id
end

--- The name of its class.
---@return string
function Entity:GetClassName() return records.of(ENTITY, self, "GetClassName").class.name end

--- True until it is removed.
---@return boolean
function Entity:IsValid() return not records.of(ENTITY, self, "IsValid").removed_at end

--- Whether it is in its world.
---@return boolean
function Entity:IsSpawned() return self:IsValid() and records.of(ENTITY, self, "IsSpawned").spawned == true end

--- Puts the entity in its world.
---@return self
function Entity:Spawn()
  local record = records.writable(ENTITY, self, "Spawn")
  if record then lifecycle.spawn(record) end
  return self
end

--- Takes the entity out of its world and the entity table, at once. Removing again does nothing.
function Entity:Remove()
  local record = records.of(ENTITY, self, "Remove")
  if record.remote and not record.removed_at then
    fault.raise("Remove: only the server removes %s. Ask it to, with Net.Emit.", records.title(record))
  end
  lifecycle.remove(record)
end

--- Clears its shapes, components, timers and listeners, and runs `initialize` and `Spawn` anew.
--- It keeps its id, pose and velocity.
---@return self
function Entity:Rebuild()
  local record = records.writable(ENTITY, self, "Rebuild")
  if record then rebuilding.rebuild(record) end
  return self
end

local function set_tag(self, method, tag, present)
  local record = records.writable(ENTITY, self, method)
  if record then
    record.tags = record.tags or {}
    record.tags[validators.need(validators.call_name(self, method), validators.text, tag)] = present
    state.retagged = state.retagged + 1
    changes.note(record)
  end
  return self
end

--- Gives it a tag, which `Query():Tagged` finds.
---@param tag string
---@return self
function Entity:AddTag(tag) return set_tag(self, "AddTag", tag, true) end

--- Takes a tag away, if it has it.
---@param tag string
---@return self
function Entity:RemoveTag(tag) return set_tag(self, "RemoveTag", tag, nil) end

--- Whether it has a tag.
---@param tag string
---@return boolean
function Entity:HasTag(tag)
  local tags = records.of(ENTITY, self, "HasTag").tags
  return tags ~= nil and tags[tag] == true
end

--- Sets `self[key]`, here and on every party that has the entity. Call it again to send a change inside a table.
---@param key string
---@param value any a number, a string, a boolean, a shared entity, a table of those, or nil
---@return self
function Entity:SetShared(key, value)
  fields.set(self, key, value)
  return self
end

--- What `SetShared` was last given for a key.
---@param key string
---@return any
function Entity:GetShared(key) return fields.get(self, key) end

local function change_slots(self, method, change, ...)
  local record = records.writable(ENTITY, self, method)
  if record then change(validators.call_name(self, method), record, ...) end
end

--- Puts a component in the first free slot.
---@generic T: Component
---@param component T
---@return T
function Entity:AddComponent(component)
  change_slots(self, "AddComponent", components.add, component)
  return component
end

--- Puts a component in a slot, in place of the one that is there.
---@param index integer from 1
---@param component Component? nil clears the slot
---@return self
function Entity:SetComponent(index, component)
  change_slots(self, "SetComponent", components.put, index, component)
  return self
end

--- Takes a component off, if it is this entity's.
---@param component Component
---@return self
function Entity:RemoveComponent(component)
  change_slots(self, "RemoveComponent", components.take, component)
  return self
end

--- The component in a slot, or the first of a class.
---@generic T: Component
---@param which T|integer a class to find the first of, or a slot
---@return T?
---@overload fun(slot: integer): Component?
function Entity:GetComponent(which)
  return components.get(records.of(ENTITY, self, "GetComponent"), which)
end

--- The most components that it can hold: the prop `slots`, else `math.huge`.
---@return number
function Entity:GetSize() return records.of(ENTITY, self, "GetSize").slots end

local function start_timer(self, method, seconds, callback, repeats)
  records.writable(ENTITY, self, method)
  return timers.start(validators.call_name(self, method), seconds, callback, repeats, records.find(ENTITY, self))
end

--- A timer that ends with the entity.
---@param seconds number
---@param callback string|fun(self: self) a function, or a method's name
---@return Timer
function Entity:After(seconds, callback) return start_timer(self, "After", seconds, callback, false) end

--- A repeating timer that ends with the entity.
---@param seconds number
---@param callback string|fun(self: self)
---@return Timer
function Entity:Every(seconds, callback) return start_timer(self, "Every", seconds, callback, true) end

--- Runs steps in order, from the next tick. It ends with the entity.
---@param steps SequenceSteps
---@return Timer
function Entity:Sequence(steps)
  records.writable(ENTITY, self, "Sequence")
  return sequences.start(validators.call_name(self, "Sequence"), steps, self)
end

--- Moves settings and numeric fields to other values, over some simulated time. It ends with the entity.
---@param targets table such as `{ x = 100, alpha = 0 }`
---@param seconds number
---@param options? TweenOptions
---@return Timer
function Entity:Tween(targets, seconds, options)
  records.writable(ENTITY, self, "Tween")
  return sequences.tween(validators.call_name(self, "Tween"), self, targets, seconds, options)
end

--- Where its centre is.
---@return number x
---@return number y
Entity.GetPos = motion.getter("GetPos", "x", "y")

--- How far it is turned, counter-clockwise.
---@return number radians
Entity.GetAngle = motion.getter("GetAngle", "angle")

local function find_sprite(record, sprite)
  return type(sprite) == "string" and sprites.load(record.class.name .. ":SetSprite", sprite, record.class) or sprite
end

local SCALE = tables.copy(validators.size)

function SCALE.parse(scale, second)
  if type(second) == "number" and second ~= scale then
    fault.warn("scale", "SetScale takes one number, and ignores the second. To make a picture wider than it is high, "
      .. "use SetStretch; for a rectangle, SetWidth and SetHeight.")
  end
  return validators.size.parse(scale)
end

local FACTORS = tables.copy(validators.vector)
FACTORS.needs, FACTORS.type = "one number, or two", { takes = "number|number[]", parts = "x y?" }

function FACTORS.parse(x, y)
  return validators.vector.parse(x, y == nil and type(x) == "number" and x or y)
end

local declare = property.of(Entity, ENTITY)

declare("name", {
  check = validators.optional(validators.text), field = true, doc = "What Entities.Named finds it by.",
})
declare("world", {
  check = worlds.VALIDATOR, default = 1, fix = "CreateWorld{} adds the next one.",
  changed = function(record)
    changes.reshaped(record)
    pausing.review(record)
  end,
  field = function(record) return Worlds[record.world] end,
  doc = "The number of its world. A spawned entity moves there with its pose and velocity.",
})
declare("pos", {
  check = validators.vector, motion = { "x", "y" }, doc = "Its centre.",
  set = function(record, x, y)
    motion.set(record, "x", x)
    motion.set(record, "y", y)
  end,
})
declare("angle", {
  check = validators.number, motion = { "angle" }, doc = "How far it is turned, in radians, counter-clockwise.",
  set = function(record, angle) motion.set(record, "angle", angle) end,
})
declare("scale", {
  check = SCALE, default = 1, field = true, changed = reshaped,
  fix = "To mirror a sprite, use SetFlipX(true).",
  doc = "The scale of its sprite, and so of any size that comes from the sprite.",
})
declare("sprite", {
  check = validators.optional(sprites.VALIDATOR), field = true, doc = "A sprite, or the path of one.",
  resolve = find_sprite,
  set = function(record, sprite)
    sprite = find_sprite(record, sprite)
    if record.sprite ~= sprite then reshaped(record) end
    record.sprite = sprite
  end,
})
declare("sprite_fit", {
  check = validators.choice("shape", "native"), default = "shape", changed = restyled,
  doc = "Whether the sprite is stretched over the shapes, or has its own size × scale.",
})
declare("flip_x", { check = validators.flag, changed = restyled, doc = "Mirrors the sprite." })
declare("stretch", property.pair("stretch", 1, {
  check = FACTORS, is_prop = false, changed = restyled,
  doc = "Scales its picture along its own axes, and not its body. 0 hides it, and a negative factor mirrors it.",
}))
declare("parallax", property.pair("parallax", 1, {
  check = FACTORS, is_prop = false, changed = restyled,
  doc = "How much of the camera's movement its picture shows: 1 as the world does, and 0 to stay in the window.",
}))
declare("color", {
  check = validators.color, default = { 255, 255, 255 }, doc = "The colour of its shapes, or the tint of its sprite.",
  get = function(record) return record.color[1], record.color[2], record.color[3], record.alpha end,
  set = function(record, r, g, b, a)
    record.color, record.alpha = r and { r, g, b }, a or rawget(record, "alpha")
    restyled(record)
  end,
})
declare("alpha", { check = validators.alpha, default = 255, changed = restyled, doc = "Opacity, from 0 to 255." })
declare("layer", {
  check = validators.number, default = 0, changed = restyled, doc = "Higher layers are drawn in front.",
})
declare("visible", {
  check = validators.flag, default = true, changed = restyled, doc = "An unseen body still collides.",
})

property.warn_of_assigning(Entity, "x", "SetPos")
property.warn_of_assigning(Entity, "y", "SetPos")

-- Hooks, for subclasses to override. Any of them may create, change or remove anything.

--- Runs when it has entered its world.
function Entity:OnSpawn() end

--- Runs each tick, before the physics step.
---@param dt number seconds
function Entity:Think(dt) end

--- Runs once, when it has been removed.
function Entity:OnRemove() end

--- Runs after the step in which it first touches another entity.
---@param other Body
---@param contact Contact
function Entity:OnCollisionBegin(other, contact) end

--- Runs in each later tick of a collision, unless both bodies sleep.
---@param other Body
---@param contact Contact
function Entity:OnCollisionStay(other, contact) end

--- Runs when the two have parted, or one has been removed.
---@param other Body
function Entity:OnCollisionEnd(other) end

--- Gets what is sent to the entity, its own collisions, and the types that it listens for.
---@param msg Message
function Entity:HandleMessage(msg) end

--- Runs each frame, and may call `Draw`. It must not change the world.
function Entity:Draw() end

--- Runs after a reload that changed its class.
function Entity:OnReload() end

--- Runs after a save has been loaded, in place of `initialize` and `Spawn`.
function Entity:OnLoad() end

hooks.declare(Entity)
