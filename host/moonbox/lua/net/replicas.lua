-- A joiner's copies of the shared entities. Their records are `remote`: they are drawn, and nothing here moves them.
local class = require "scripting.class"
local classes = require "scripting.classes"
local environment = require "scripting.environment"
local errors = require "scripting.errors"
local fault = require "core.fault"
local hooks = require "entities.hooks"
local lifecycle = require "entities.lifecycle"
local motion = require "entities.motion"
local ordered = require "core.ordered"
local parts = require "net.parts"
local props = require "entities.props"
local role = require "core.role"
local state = require "core.state"
local validators = require "scripting.validators"
local values = require "net.values"

local replicas = {}

local MOTION = { "angle", "x", "y", "vx", "vy", "spin" }

local function entity_class(name, among)
  local found = among[name]
  return class.is_class(found) and class.descends(found, environment.built_in.Entity) and found or nil
end

local function construct(birth, owner, is_bare)
  if is_bare then return lifecycle.create_as(birth.id, owner) end
  local made_with = { given = values.read(birth.parts.props), arguments = values.read(birth.arguments) }
  return lifecycle.create_as(birth.id, owner, props.arguments(made_with))
end

-- What its `initialize` makes besides is the server's to share, or not.
local function construct_alone(birth, owner, is_bare)
  local first = state.created + 1
  role.is_copying = true
  hooks.run({ class = owner, id = birth.id }, "initialize", construct, birth, owner, is_bare)
  role.is_copying = false
  local entities = state.entities
  for index = #entities, 1, -1 do
    local record = entities[index]
    if record.order < first then break end
    if not (record.remote or record.removed_at) then lifecycle.discard(record) end
  end
  return state.by_id[birth.id]
end

--- Makes the record of a birth, of the named class if it can, else of the built-in class that the server's came from.
--- It has yet to be given its parts.
function replicas.make(birth, class_name, base_name)
  local owner = entity_class(class_name, classes.by_name)
  local base = entity_class(base_name, environment.built_in) or environment.built_in.Entity
  if not owner then
    fault.warn("missing " .. class_name, "the server has the class %s, which this project lacks. A plain %s stands in.",
      class_name, base.name)
  end
  local record = owner and construct_alone(birth, owner) or construct_alone(birth, base, "bare")
  if not record then return nil end
  motion.changing(record)
  for index, key in ipairs(MOTION) do record[key] = (validators.number.parse(birth.motion[index]) or 0) + 0.0 end
  if not record.spawned then lifecycle.spawn(record) end
  return record
end

--- Applies some of the parts that the server has described: those in the set `names`, or all.
function replicas.dress(record, described, names)
  for name in ordered.pairs(names or parts.names(record, described)) do
    local ok, caught = xpcall(parts.apply, errors.capture, record, name, described[name])
    if not ok then
      fault.warn(record.class.name .. name, "cannot take %s of %s from the server: %s", fault.show(name),
        tostring(record.object), errors.report(caught).message)
    end
  end
end

return replicas
