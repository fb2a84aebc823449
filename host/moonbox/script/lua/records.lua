-- From a script's object to the engine's record of it: the one check of what it is, and of whether it still lives.
local class = require "class"
local fault = require "fault"
local kinds = require "kinds"
local state = require "state"

local records = {}

local by_object = state.records

--- A family is what several records have in common, such as being shapes. It is their metatable, and a record that
--- lacks a setting has the family's default.
function records.family(noun, example)
  local family = { noun = noun, example = example, __index = {} }
  family.__index.family = family
  return family
end

function records.new(family, object, fields)
  fields.object, fields.class = object, class.of(object)
  by_object[object] = setmetatable(fields, family)
  return fields
end

--- The record of an object of this family; nil for anything else.
function records.find(family, object)
  local record = by_object[object]
  return record and record.family == family and record or nil
end

function records.reject(family, self, method)
  fault.raise("%s needs %s before it, got %s. Write %s:%s(...), with a colon.", method, family.noun, fault.show(self),
    family.example, method)
end

--- The record that a method may read.
function records.of(family, self, method)
  local record = by_object[self]
  if record and record.family == family then return record end
  records.reject(family, self, method)
end

--- The tick that is running, or between ticks the next one.
function records.this_tick()
  return state.ticking and state.tick or state.tick + 1
end

--- The record that a method may change. Nil for the rest of the tick in which the object was removed, since other
--- hooks of that tick may still hold it; an error after that.
function records.writable(family, self, method)
  local record = by_object[self]
  if not (record and record.family == family) then records.reject(family, self, method) end
  local removed_at = record.removed_at
  if not removed_at then return record end
  if removed_at == records.this_tick() then return nil end
  fault.raise("%s cannot change %s, which was removed in tick %d. Check IsValid() first.",
    kinds.call_name(self, method), fault.show(self), removed_at)
end

records.ENTITY = records.family("an entity", "entity")

return records
