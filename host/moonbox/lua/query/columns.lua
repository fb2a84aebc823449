-- What a name means for an entity: a column of the entity table, its own field, or one of its settings.
local environment = require "scripting.environment"
local fault = require "core.fault"
local hints = require "scripting.hints"
local layouts = require "core.layouts"
local mass = require "physics.mass"
local motion = require "entities.motion"
local property = require "entities.property"
local records = require "entities.records"
local space = require "physics.space"

local columns = {}

columns.ROW = {}
for name in layouts.ENTITY_COLUMNS:gmatch("%S+") do table.insert(columns.ROW, name) end

--- Functions of an entity's record, by column.
local read = {}
columns.read = read

function read.id(record) return record.id end
function read.class(record) return record.class.name end
function read.name(record) return record.name or nil end
function read.mass(record) return record.shapes and (mass.of(record)) end
function read.world(record) return record.world end
function read.spawned(record) return record.spawned == true and not record.removed_at end
function read.sleeping(record) return space.is_sleeping(record) end

for _, key in ipairs { "x", "y", "angle", "vx", "vy" } do read[key] = motion.reader(key) end

function read.speed(record) return math.sqrt(read.vx(record) ^ 2 + read.vy(record) ^ 2) end

local function as_one(first, ...)
  if select("#", ...) == 0 then return first end
  return { first, ... }
end

local NONE = {}

--- The specs of the settings that an entity has by way of a RigidBody2DComponent, and not of its class.
function columns.lent_settings(record)
  local has_body = record.shapes and record.components and not property.all(record.class).body_type
  return has_body and property.all(environment.built_in.Body) or NONE
end

--- The spec of one of a record's settings, or nil.
function columns.spec(record, key)
  return property.all(record.class)[key] or columns.lent_settings(record)[key]
end

--- What a setting's getter gives, several numbers as a list.
function columns.of_getter(entity, spec)
  return as_one(entity[spec.getter](entity))
end

--- That, for a record's setting; nil if it has no such setting.
function columns.setting(record, key)
  local spec = columns.spec(record, key)
  if spec then return columns.of_getter(record.object, spec) end
end

--- The entity's own field, else its setting.
function columns.field(record, key)
  local value = record.object[key]
  if value == nil then return columns.setting(record, key) end
  return value
end

--- For an expression that gave nil: raises if it is such as `ball.y`, which queries read and Lua does not.
--- `compile` makes a function of an expression.
function columns.check_path(code, compile)
  local holder, key = code:match("^%s*([%a_][%w_.]*)%.([%w_]+)%s*$")
  local record = holder and records.find(records.ENTITY, compile(holder)())
  if not record or record.object[key] ~= nil then return end
  local spec = columns.spec(record, key)
  local getter = hints.GETTERS[key] or spec and not spec.field and spec.getter
  if getter then fault.raise("%s.%s is nil, since %s is no field. Use %s:%s().", holder, key, key, holder, getter) end
end

--- The set of the columns, and of the names of all living entities' fields and settings.
function columns.names()
  local names, seen = {}, {}
  for name in next, read do names[name] = true end
  for _, record in ipairs(records.living()) do
    for key in next, record.object do names[key] = true end
    if not seen[record.class] then
      seen[record.class] = true
      for key in next, property.all(record.class) do names[key] = true end
    end
  end
  return names
end

return columns
