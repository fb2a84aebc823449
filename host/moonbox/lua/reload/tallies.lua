-- The part of a report that counts the edits to entities and other records, under the names that scripts know.
local heap = require "state.heap"
local ordered = require "core.ordered"
local property = require "entities.property"
local records = require "entities.records"
local tables = require "core.tables"

local tallies = {}
tallies.__index = tallies

local MOST_LOST = 3 -- values from play that one item names
local UNTOLD = tables.set [[given arguments at shared_fields voided_fields map_entities objects_version cloud emitted
  look log ends]]
local PUBLIC = tables.set "x y tags slots shapes components seconds callback listener system" -- besides settings
local MOTION = tables.set "x y angle vx vy spin" -- nobody expects the physics to leave these as they were
local SETTINGS = { spin = "angular_velocity", vx = "velocity", vy = "velocity" }

--- `show(run, value)` gives a value's text.
function tallies.new(compared, show)
  return setmetatable({ compared = compared, show = show, by_name = {} }, tallies)
end

-- The name that scripts have for a record's key, and the keys that make up its value; nil if it is the engine's own.
local function name_of(record, key)
  local specs = record.class and property.all(record.class) or {}
  local name = SETTINGS[key] or not specs[key] and key:match("^(.*)_[xy]$") or key
  if not (specs[name] or PUBLIC[name]) then return nil end
  local stem = name ~= key and key:match("^(.*)[xy]$")
  return name, stem and { stem .. "x", stem .. "y" } or { key }
end

local function value_text(self, run, holder, keys)
  if not keys[2] then return self.show(run, rawget(holder, keys[1])) end
  return self.show(run, rawget(holder, keys[1]) and { rawget(holder, keys[1]), rawget(holder, keys[2]) })
end

local function count(self, record, name, change, lost)
  local entity = record.id and record or record.owner and record.owner.id and record.owner
  name = entity and name or record.family.name .. " " .. name
  local tally = self.by_name[name] or { change = change, count = 0, counted = {}, lost = {}, first = entity or record }
  self.by_name[name] = tally
  if tally.change ~= change then tally.change = "changed" end
  if not tally.counted[entity or record] then tally.counted[entity or record], tally.count = true, tally.count + 1 end
  if lost and not tally.lost[lost] then tally.lost[lost], tally.lost[#tally.lost + 1] = true, lost end
end

local function note_key(self, edit, key, name, keys)
  local compared, change, live = self.compared, edit.changes[key], edit.live
  local record = heap.live.records[live] or live
  if change.is_member_list then return count(self, record, name, "changed") end
  local before = value_text(self, compared.old, compared.to_old[edit.node], keys)
  local after, now = value_text(self, compared.new, edit.node, keys), value_text(self, heap.live, live, keys)
  local is_lost = now ~= before and now ~= after and rawget(live, key) ~= nil
  if edit.kind == "object" then is_lost = compared:lost_value(edit, key) ~= nil end
  if edit.kind == "record" and MOTION[key] then is_lost = false end
  local is_code = type(change.after) == "function"
  count(self, record, name, is_code and "changed" or before .. " → " .. after, is_lost and now)
end

--- Counts an edit to a record or its object. Call before the merge.
function tallies:note(edit)
  local is_told, has_own = false, false
  for _, key in ipairs(edit.keys) do
    local name, keys = tostring(key), { key }
    if edit.kind == "record" then name, keys = name_of(edit.live, key) end
    if name and not edit.changes[key].is_quiet then note_key(self, edit, key, name, keys) end
    is_told, has_own = is_told or name ~= nil, has_own or not (name or UNTOLD[key])
  end
  if is_told or not has_own then return end
  count(self, edit.live, edit.live.owner and records.label(edit.live) or "settings", "changed")
end

local function describe(name, tally)
  local first, lost = tally.first, tally.lost
  local whom = tally.count > 1 and tally.count .. (first.id and "" or (" %ss"):format(first.family.name))
    or first.id and records.title(first)
  local values = table.concat(lost, ", ", 1, math.min(#lost, MOST_LOST))
    .. (#lost > MOST_LOST and (" and %d more"):format(#lost - MOST_LOST) or "")
  return ("%s %s%s%s"):format(name, tally.change, whom and " on " .. whom or "",
    lost[1] and (" (replacing %s from play)"):format(values) or "")
end

--- Calls `add(item, is_conflict)` for each name.
function tallies:each(add)
  for name, tally in ordered.pairs(self.by_name) do add(describe(name, tally), tally.lost[1] ~= nil) end
end

return tallies
