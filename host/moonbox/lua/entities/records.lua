-- A script holds an object: an entity, a shape, a world. What the engine knows of it is its record, kept apart so that
-- the object's fields are all the script's. This is the one check of what an object is, and of whether it still lives.
local class = require "scripting.class"
local fault = require "core.fault"
local ordered = require "core.ordered"
local provenance = require "scripting.provenance"
local state = require "core.state"
local tables = require "core.tables"
local validators = require "scripting.validators"

local records = {}

local by_object = state.records

records.families = {} -- by `name`, which saves use

--- The keys of a record whose values are a script's own, with an identity. Its other tables are just values.
records.SCRIPT_KEYS = { given = true, arguments = true, listener = true, system = true, callback = true }

--- Kept keys that a reload does not compare, since their module brings them up to date; and
--- `merge(before, after, live)` for those that have a three-way merge of their own.
records.UNMERGED, records.MERGES = {}, {}

--- Declares keys that a family's records may have, as words under `kept` and `derived`. Saves, Stop, the hash and
--- reloads take the kept ones. They leave the derived ones out, so `link` must be able to work those out again.
function records.declare(family, keys)
  for role, words in next, keys do
    for key in words:gmatch("%S+") do family[role][key] = true end
  end
end

--- An entity as messages name it, whatever its class's __tostring does.
function records.title(record)
  return ("%s #%d%s"):format(record.class.name, record.id, record.name and ' "' .. record.name .. '"' or "")
end

function records.label(record)
  return record.class and record.class.name or record.family.name
end

local OF_ALL = { kept = "object class order owner removed_at", derived = "_started _was_started _dependants" }

--- A family is what several records have in common, such as being shapes. It is their metatable, and a record that
--- lacks a setting has the family's default. It may have:
---   link(record)    puts a record to work, from its own data alone: in rosters and indexes, or marked for crossing
---   unlink(record)  undoes that
---   remove(record)  ends it as a script would, with its hooks
---   is_sound(record)  whether the keys that are no settings make sense, in a record from a save
--- and, for a reload:
---   admit(record)        gives a record from a trial run its place in the live world
---   before_edit(record)  after_edit(record)   around a change to its keys, or after `admit`
---   tick_keys            a set of its keys that hold a tick's number
---   is_numbered          it is known by a number, not by the line that made it
function records.family(noun, example, keys)
  local family = { noun = noun, name = noun:match("%S+$"), example = example, kept = {}, derived = {}, __index = {} }
  family.__index.family, records.families[family.name] = family, family
  records.declare(family, OF_ALL)
  records.declare(family, keys)
  return family
end

records.on_new = nil -- while history runs a tick again: it gives the record, with its object, to use in place of one

function records.new(family, object, fields)
  state.created = state.created + 1
  fields.object, fields.class, fields.order = object, fields.class or class.of(object), state.created
  by_object[object] = setmetatable(fields, family)
  if records.on_new then fields = records.on_new(fields) end
  provenance.note_birth(fields)
  return fields
end

--- The record of an object of this family; nil for anything else.
function records.find(family, object)
  local record = by_object[object]
  return record and record.family == family and record or nil
end

--- A validator that takes the objects of a family, and gives each as it is.
function records.validator(family, needs, type)
  return { needs = needs, type = type, parse = function(value) return records.find(family, value) and value end }
end

--- The objects of a list of records.
function records.objects(list)
  return tables.map(list, function(record) return record.object end)
end

--- Those of a list, or of the entity table, that have not been removed, in a new list. With `owner`, only that class's.
function records.living(list, owner)
  list = list or state.entities
  local kept, count = {}, 0
  local matches = owner and tables.memo(function(subject) return class.descends(subject, owner) end)
  for index = 1, #list do
    local record = list[index]
    if not record.removed_at and (not owner or matches[record.class]) then
      count = count + 1
      kept[count] = record
    end
  end
  return kept
end

--- The entities, and whatever else is at work: components, timers, listeners, systems. Oldest first.
function records.active()
  local active = {}
  for _, record in next, by_object do
    local is_started = record._started and not record.removed_at -- a seek removes later records without stopping them
    if is_started or record.id and state.by_id[record.id] == record then active[record] = true end
  end
  return ordered.records(active)
end

function records.reject(family, self, method)
  if class.is_class(self) then
    fault.raise("%s needs %s before it, got the class. Make one first: %s():%s(...).", method, family.noun,
      self.name, method)
  end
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
  if state.drawing then validators.not_drawing(method) end
  local removed_at = record.removed_at
  if not removed_at then return record end
  if removed_at == records.this_tick() then return nil end
  fault.raise("%s cannot change %s, which was removed %s. Check IsValid() first.", validators.call_name(self, method),
    fault.show(self), removed_at < 0 and "when its world was replaced" or "in tick " .. removed_at)
end

--- Links a record. One with an `owner` is then among that record's dependants, which end with it.
function records.start(record)
  if record.owner then tables.within(record.owner, "_dependants")[record] = true end
  record._started = true
  if record.family.link then record.family.link(record) end
  return record
end

--- Undoes `start`, if that was done.
function records.stop(record)
  if not record._started then return end
  record._started = nil
  if record.family.unlink then record.family.unlink(record) end
  if record.owner then record.owner._dependants[record] = nil end
end

--- Runs `change()` while the record is unlinked.
function records.amend(record, change)
  local was_started = record._started
  records.stop(record)
  change()
  if was_started then records.start(record) end
end

--- Ends a record and its dependants for good, calling no script.
function records.drop(record)
  if record.removed_at then return end
  record.removed_at = records.this_tick()
  records.drop_dependants(record)
  records.stop(record)
end

function records.drop_dependants(record)
  if not record._dependants then return end
  for _, dependant in ipairs(ordered.records(record._dependants)) do records.drop(dependant) end
end

records.ENTITY = records.family("an entity", "entity", {
  kept = "id x y angle vx vy spin spawned given arguments tags slots components shared shared_fields voided_fields "
    .. "remote party",
  derived = "_slot _row _is_changed _hears _respawning _spawned_at",
})

return records
