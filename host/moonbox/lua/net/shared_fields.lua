-- Shared fields: an entity's own fields, whose values the server sends. The record keeps them in `shared_fields`.
local changes = require "entities.changes"
local class = require "scripting.class"
local deep = require "scripting.deep"
local fault = require "core.fault"
local property = require "entities.property"
local records = require "entities.records"
local role = require "core.role"
local tables = require "core.tables"
local validators = require "scripting.validators"
local values = require "net.values"

local fields = {}

local TAKEN = { class = true, x = true, y = true, id = true, slots = true, shape = true }

--- Whether a key can be a plain field of an entity, and hide nothing.
function fields.is_free(record, key)
  return type(key) == "string" and utf8.len(key) ~= nil and not TAKEN[key] and not property.all(record.class)[key]
    and type(class.parts[record.class].lookup[key]) ~= "function"
end

function fields.put(call, record, key, value)
  if not fields.is_free(record, validators.need(call, validators.text, key)) then
    fault.raise("%s needs the name of a plain field, and %s is a setting's or a method's. Settings are shared already.",
      call, fault.show(key))
  end
  tables.within(record, "shared_fields")[key] = deep.copy(value)
  rawset(record.object, key, value)
  if value == nil or record.voided_fields then -- a nil has to be told too, since a copy may begin with a default
    tables.within(record, "voided_fields")[key] = value == nil or nil
  end
end

--- Entity's SetShared.
function fields.set(entity, key, value)
  local record, call = records.writable(records.ENTITY, entity, "SetShared"), validators.call_name(entity, "SetShared")
  if not record then return end
  if record.remote and not role.is_copying then
    fault.raise("%s: only the server changes %s. Ask it to, with Net.Emit.", call, tostring(entity))
  end
  if value ~= nil then values.need(call, value) end
  fields.put(call, record, key, value)
  changes.note(record)
end

--- Entity's GetShared.
function fields.get(entity, key)
  local shared = records.of(records.ENTITY, entity, "GetShared").shared_fields
  validators.need(validators.call_name(entity, "GetShared"), validators.text, key)
  return deep.copy(shared and shared[key])
end

return fields
