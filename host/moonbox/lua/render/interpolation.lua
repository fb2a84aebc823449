-- Where entities are shown. A frame falls between two ticks, and so do the poses that drawing goes by.
local class = require "scripting.class"
local environment = require "scripting.environment"
local motion = require "entities.motion"
local records = require "entities.records"

local interpolation = {}

interpolation.blend = 1 -- how far the frame that is being drawn is from the last tick but one to the last

local ROW_BYTES = 3 * 8
local poses = "" -- x, y and angle by slot; empty unless a frame between ticks is being drawn

--- The x, y and angle of an entity's record.
function interpolation.pose(record)
  local at = record.spawned and not record.removed_at and record._slot * ROW_BYTES
  if at and at < #poses then
    local x, y, angle = string.unpack("ddd", poses, at + 1)
    return x, y, angle
  end
  motion.current(record)
  return record.x, record.y, record.angle
end

local function get_pos(entity)
  local x, y = interpolation.pose(records.of(records.ENTITY, entity, "GetPos"))
  return x, y
end

local function get_angle(entity)
  return (select(3, interpolation.pose(records.of(records.ENTITY, entity, "GetAngle"))))
end

-- The getters are exchanged for the frame, so that a tick's calls to them pay for no test.
local function exchange(owner, name, old, new)
  local lookup = class.parts[owner].lookup
  if lookup[name] == old then lookup[name] = new end
  for child in next, owner.subclasses do exchange(child, name, old, new) end
end

local BETWEEN = setmetatable({}, {
  __close = function()
    local Entity = environment.built_in.Entity
    exchange(Entity, "GetPos", get_pos, Entity.GetPos)
    exchange(Entity, "GetAngle", get_angle, Entity.GetAngle)
    interpolation.blend, poses = 1, ""
  end,
})

--- Until the result is closed, GetPos and GetAngle give these packed poses.
function interpolation.between(blend, packed)
  local Entity = environment.built_in.Entity
  if blend >= 1 or not Entity then return nil end
  interpolation.blend, poses = blend, packed
  exchange(Entity, "GetPos", Entity.GetPos, get_pos)
  exchange(Entity, "GetAngle", Entity.GetAngle, get_angle)
  return BETWEEN
end

return interpolation
