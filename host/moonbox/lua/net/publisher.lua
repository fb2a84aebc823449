-- What the server has told its parties of the shared entities, and what it has yet to tell them.
local changes = require "entities.changes"
local classes = require "scripting.classes"
local motion = require "entities.motion"
local ordered = require "core.ordered"
local packing = require "core.packing"
local parts = require "net.parts"
local players = require "net.players"
local role = require "core.role"
local state = require "core.state"
local tables = require "core.tables"
local values = require "net.values"

local publisher = {}

local told = {} -- { record, parts } by id
local seen_slots -- state.by_slot, which is another table once the world has been replaced

local function is_shared(record)
  return record.shared and record.spawned and state.by_id[record.id] == record and record.id <= role.LAST_SHARED_ID
end

local function built_in_ancestor(owner)
  while classes.file_of(owner) do owner = rawget(owner, "super") end
  return owner
end

local function birth(entry)
  local record = motion.current(entry.record)
  return values.object {
    id = record.id, class = values.quote(record.class.name), base = values.quote(built_in_ancestor(record.class).name),
    player = record.party and values.quote(select(2, players.class_names()) or "PlayerClient"),
    motion = values.write { record.angle, record.x, record.y, record.vx, record.vy, record.spin },
    arguments = record.arguments and values.write(record.arguments), parts = values.object(entry.parts),
  }
end

local function change(entry)
  local before, now, differing, unset = entry.parts, parts.describe(entry.record), {}, {}
  entry.parts = now
  for name, text in next, now do differing[name] = before[name] ~= text and text or nil end
  for name in ordered.pairs(before) do unset[#unset + 1] = not now[name] and values.quote(name) or nil end
  if not (next(differing) or unset[1]) then return nil end
  return values.object { id = entry.record.id, parts = values.object(differing), unset = values.array(unset) }
end

-- The records that may differ from what was told.
local function take_noted()
  local noted = changes.noted or {}
  if seen_slots ~= state.by_slot then
    for _, entry in next, told do noted[entry.record] = true end
    for _, record in ipairs(state.entities) do noted[record] = true end
  end
  changes.noted, seen_slots = {}, state.by_slot
  for record in next, noted do noted[record] = record.id and (record.shared or told[record.id]) and true or nil end
  return ordered.records(noted)
end

--- Lists of JSON texts: the entities `created`, `changed` and `removed` since the last call. The second result is
--- whether the roll has changed.
function publisher.news()
  local is_new_world, created, changed, removed = seen_slots ~= state.by_slot, {}, {}, {}
  for _, record in ipairs(take_noted()) do
    local id, entry = record.id, told[record.id]
    local is_told = entry and entry.record == record
    if is_shared(record) and is_told then
      changed[#changed + 1] = change(entry)
    elseif is_shared(record) then
      told[id] = { record = record, parts = parts.describe(record) }
      created[#created + 1] = birth(told[id])
    elseif is_told and not (state.by_id[id] and is_shared(state.by_id[id])) then
      told[id], removed[#removed + 1] = nil, id
    end
  end
  return { created = created, changed = changed, removed = removed }, is_new_world or created[1] or removed[1]
end

--- The birth of every shared entity, for a party that has just come. Call after `news`.
function publisher.everything()
  return tables.map(state.entities, function(record) return is_shared(record) and birth(told[record.id]) end)
end

--- The id and the slot of each shared entity, packed.
function publisher.roll()
  local rows = {}
  for id, entry in next, told do rows[#rows + 1], rows[#rows + 2] = id, entry.record._slot end
  return packing.pack(rows)
end

return publisher
