-- Tells which record of one run is which of another: entities, shapes, components, timers, listeners and systems.
local ordered = require "core.ordered"
local records = require "entities.records"
local tables = require "core.tables"

local matching = {}

-- A world or a sprite is known by its number, not by the line that made it.
local function is_numbered(record)
  return record.number or record.family.is_numbered
end

local function is_older(a, b)
  return a.record.order < b.record.order
end

--- What a trial run's files made and did not remove again: { record, site, line }, in order.
function matching.of(run)
  local list = {}
  for _, record in ipairs(run.state.entities) do run.require("entities.motion").current(record) end
  for _, made in next, run.provenance.births do
    for _, birth in ipairs(made) do
      local record = birth.record
      if not (record.removed_at or is_numbered(record)) then list[#list + 1] = birth end
    end
  end
  for index = 2, #list do
    if is_older(list[index], list[index - 1]) then
      table.sort(list, is_older)
      break
    end
  end
  return list
end

local label = records.label

--- The same files make the same records at the same sites, so the old run's are the live ones, one for one.
function matching.find_live(old, live_births)
  for file, made in next, old.provenance.births do
    local waiting = {}
    for _, birth in ipairs(live_births[file] or {}) do
      local key = (birth.label or label(birth.record)) .. birth.site
      waiting[key] = waiting[key] or { next = 1 }
      if birth.label and birth.record then -- its class may have been renamed since
        local alias = label(birth.record) .. birth.site
        waiting[alias] = waiting[alias] or waiting[key]
      end
      table.insert(waiting[key], birth.record)
    end
    for _, birth in ipairs(made) do
      local record, queue = birth.record, waiting[label(birth.record) .. birth.site]
      local live = queue and queue[queue.next]
      if queue then queue.next = queue.next + 1 end
      if live and not is_numbered(record) then
        old.to_live[record], old.to_live[record.object] = live, live.object
      end
    end
  end
end

--- The new run's notes, as the live engine is to keep them.
function matching.for_live(made, to_live)
  return tables.map(made, function(birth)
    return { record = to_live[birth.record] or false, site = birth.site, label = label(birth.record) }
  end)
end

local INCIDENTAL = { id = true, order = true, index = true }

local function add_scalars(words, fields, derived)
  for _, key in ipairs(ordered.keys(fields)) do
    local value = rawget(fields, key)
    local is_scalar = type(value) == "number" or type(value) == "string" or type(value) == "boolean"
    if is_scalar and type(key) == "string" and not INCIDENTAL[key] and not derived[key] then
      words[#words + 1] = key .. "=" .. tostring(value)
    end
  end
end

local function fingerprint(birth)
  if not birth.fingerprint then
    local words, record = {}, birth.record
    add_scalars(words, record, record.family.derived)
    add_scalars(words, record.object, {})
    if record.own_shape then add_scalars(words, record.own_shape, record.own_shape.family.derived) end
    birth.fingerprint = table.concat(words, " ")
  end
  return birth.fingerprint
end

local function named(key)
  return function(birth) return birth.record.name and birth.record.name .. "\0" .. key(birth) end
end

local function unnamed(key)
  return function(birth) return not birth.record.name and key(birth) end
end

local function site(birth) return birth.site end

-- Ways to recognise a record, surest first. Records with the same key are paired in order; with `evenly`, only if both
-- runs have as many of them.
local CLUES = {
  { key = named(site), evenly = true },
  { key = unnamed(site), evenly = true },
  { key = function(birth) return birth.site .. fingerprint(birth) end },
  { key = fingerprint },
  { key = named(site) },
  { key = named(function() return "" end) },
  { key = function(birth) return ("%s%s,%s"):format(birth.site, birth.record.x, birth.record.y) end },
  { key = unnamed(site) },
  { key = unnamed(function(birth) return tostring(birth.line) end) },
  { key = function(birth) return birth.record.owner and "" end },
}

-- What two records must share to be one: a change in any of these makes another record.
local function identity(record, owner)
  local asked_id = record.id and record.given and record.given.id
  return ("%s %s %s %p "):format(label(record), record.spawned, asked_id, owner)
end

local function group(list, clue, owner_of, is_paired)
  local groups = {}
  for _, birth in ipairs(list) do
    local key = not is_paired[birth.record] and clue.key(birth)
    if key then
      key = identity(birth.record, owner_of(birth.record)) .. key
      table.insert(tables.within(groups, key), birth.record)
    end
  end
  return groups
end

local function match(old_list, new_list, to_new, to_old)
  for _, clue in ipairs(CLUES) do
    local before = group(old_list, clue, function(record) return to_new[record.owner] or record.owner end, to_new)
    if not next(before) then goto next_clue end
    for key, after in next, group(new_list, clue, function(record) return record.owner end, to_old) do
      local candidates = before[key] or {}
      for index = 1, (not clue.evenly or #candidates == #after) and math.min(#candidates, #after) or 0 do
        local old, new = candidates[index], after[index]
        to_new[old], to_new[old.object], to_old[new], to_old[new.object] = new, new.object, old, old.object
      end
    end
    ::next_clue::
  end
end

local function depth(record)
  return record.owner and 1 + depth(record.owner) or 0
end

local function at_depth(list, wanted)
  return tables.map(list, function(birth) return depth(birth.record) == wanted and birth end)
end

--- Pairs two runs' births into `to_new` (old to new) and `to_old` (new to old), owners before what they own.
function matching.match(old_list, new_list, to_new, to_old)
  for level = 0, 2 do match(at_depth(old_list, level), at_depth(new_list, level), to_new, to_old) end
end

return matching
