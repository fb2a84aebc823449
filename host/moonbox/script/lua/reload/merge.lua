-- Makes the edits in the live world. Everything that could fail has been tried by now.
local adoption = require "reload.adoption"
local births = require "reload.births"
local class = require "class"
local environment = require "environment"
local hooks = require "hooks"
local mirror = require "mirror"
local origin = require "origin"
local records = require "records"
local replace = require "reload.replacement"
local side = require "reload.side"
local sources = require "sources"
local state = require "state"

local merge = {}

local NONE = {}

--- Removes what the old files made and the new ones do not. Gives the entities' records.
function merge.remove_deleted(compared)
  local removed = {}
  for _, birth in ipairs(compared.old.births) do
    local live = not compared.twins[birth.record] and compared.old.to_live[birth.record]
    if live and not live.removed_at then
      local remove = live.family.remove or live.kind and function() live.object:Remove() end or records.drop
      remove(live)
      removed[#removed + 1] = live.id and live or nil
    end
  end
  return removed
end

-- What is new, but belongs to or joins something that was removed in play, is removed from the start.
local function is_orphan(compared, record)
  for _, value in next, record do
    local kind = compared.new:kind(value)
    local other = kind == "record" and value or kind == "object" and compared.new.records[value]
    if other and other ~= record and compared.olds[other] then
      local live = compared.new.to_live[other]
      if not live or live.removed_at then return true end
    end
  end
  return false
end

local function is_gone(member)
  return (state.records[member] or member).removed_at ~= nil
end

-- The new run's members in its order, but for those that play took out; then those that play put in.
local function merge_roll(compared, adopting, change, live)
  local in_live, was_listed, merged = {}, {}, {}
  for _, member in ipairs(live or NONE) do in_live[member] = true end
  for _, member in ipairs(change.before or NONE) do was_listed[compared.old.to_live[member] or member] = true end
  for _, member in ipairs(change.after or NONE) do
    local taken = adopting:take(member)
    if in_live[taken] or not was_listed[taken] and not is_gone(taken) then merged[#merged + 1] = taken end
    was_listed[taken] = true
  end
  for _, member in ipairs(live or NONE) do merged[#merged + 1] = not was_listed[member] and member or nil end
  return merged
end

local function is_map(value)
  return type(value) == "table" and not debug.getmetatable(value) and rawlen(value) == 0
end

local function record_value(compared, adopting, record, key, change)
  local before, after, live = change.before, change.after, rawget(record, key)
  if change.is_roll then
    local merged = merge_roll(compared, adopting, change, live)
    return (after or merged[1]) and merged
  end
  if after and (record.family.tick_keys or NONE)[key] then return after + state.tick end
  if records.SCRIPT_KEYS[key] or not (is_map(live) and is_map(before or NONE) and is_map(after or NONE)) then
    return adopting:take(after)
  end
  for inner in next, before or NONE do
    if (after or NONE)[inner] == nil then live[inner] = nil end
  end
  for inner, value in next, after or NONE do
    if compared:differs((before or NONE)[inner], value) then live[inner] = adopting:take(value) end
  end
  return live
end

local function write(compared, adopting, edit)
  local live = edit.live
  if edit.roll then
    local merged = merge_roll(compared, adopting, edit.roll, live)
    for index = 1, math.max(#merged, rawlen(live)) do rawset(live, index, merged[index]) end
    return
  end
  for _, key in ipairs(edit.keys) do
    local change = edit.changes[key]
    if edit.kind == "record" then
      rawset(live, key, record_value(compared, adopting, live, key, change))
    elseif edit.kind == "cell" then
      debug.setupvalue(live.read, 1, adopting:take(change.after))
    elseif key == side.METATABLE then
      debug.setmetatable(live, adopting:take(change.after))
    elseif not (change.after == nil and compared.kept_classes[rawget(live, key)]) then
      if live == environment.globals then environment.typed[key] = nil end
      rawset(live, compared.old.to_live[key] or adopting:take(key), adopting:take(change.after))
    end
  end
end

-- A function of a changed file gives way to the new run's, which then shares the live one's cells.
local function outdated_functions(compared, adopting)
  local replacements, old = {}, compared.old
  for _, node in ipairs(old.nodes) do
    local twin, live = compared.twins[node], old.to_live[node]
    if type(node) == "function" and twin and live and compared:is_outdated(node) then
      compared.new.to_live[twin] = nil
      replacements[live] = adopting:take(twin)
    end
  end
  return replacements
end

local function settle_classes(compared, parents)
  for subject, parent in next, parents do class.set_parent(subject, parent or nil) end
  for key, subject in next, compared.old.require("origin").classes do
    local live = origin.classes[key]
    if live and not compared.twins[subject] and not compared.kept_classes[live] then
      origin.classes[key] = nil
      if live.super then live.super.subclasses[live] = nil end
    end
  end
  class.relink_all()
end

local function by_order(a, b)
  return a.order < b.order
end

local function admit(new_records)
  table.sort(new_records, by_order)
  for _, record in ipairs(new_records) do
    state.created = state.created + 1
    record.order = state.created
    for key in next, record.family.tick_keys or NONE do record[key] = record[key] + state.tick end
    if record.family.admit then record.family.admit(record) end
    if record.number then state.worlds[record.number] = record end
  end
end

local function refresh(record)
  if record.family.after_edit then record.family.after_edit(record) end
  if record.number then mirror.world_changed(record) end
  if record.owner and record.owner.id and not record.owner.removed_at then mirror.reshaped(record.owner) end
end

local function keep_notes(compared, kept_texts)
  local its_origin = compared.new.require "origin"
  for file in next, compared.old.require("origin").births do origin.births[file], origin.draws[file] = nil, nil end
  for file, made in next, its_origin.births do
    origin.births[file], origin.draws[file] = births.for_live(made, compared.new.to_live), its_origin.draws[file]
  end
  origin.class_files = its_origin.class_files
  for file, text in next, kept_texts do sources.note(file, text) end
end

--- Gives the entities' records that are new.
function merge.apply(compared, found)
  local new, adopting = compared.new, adoption.new(compared.new)
  local replacements = outdated_functions(compared, adopting)
  for _, record in ipairs(compared.records.new) do
    if not compared.olds[record] and not new.to_live[record] then
      record.removed_at = is_orphan(compared, record) and 0 or nil
      adopting:take(record.object)
    end
  end
  local parents = {}
  for key, subject in next, new.require("origin").classes do
    local parent = rawget(subject, "super")
    origin.classes[key] = adopting:take(subject)
    parents[origin.classes[key]] = adopting:take(parent) or false
  end

  local edited = {}
  for _, edit in ipairs(found) do
    if edit.kind == "record" and not edit.live.removed_at then
      edited[#edited + 1], edit.live._was_started = edit.live, edit.live._started
      records.stop(edit.live)
      if edit.live.family.before_edit then edit.live.family.before_edit(edit.live) end
    end
    if not (edit.kind == "record" and edit.live.removed_at) then write(compared, adopting, edit) end
  end
  adopting:finish()
  admit(adopting.records)
  if next(replacements) then replace(replacements) end
  settle_classes(compared, parents)
  keep_notes(compared, new.require("sources").texts)

  for _, edit in ipairs(found) do
    local record = edit.kind == "object" and state.records[edit.live]
    if record then hooks.enlist(record.owner or record) end
  end

  local added = {}
  for _, list in ipairs { adopting.records, edited } do
    for _, record in ipairs(list) do
      if not record.removed_at then
        if record._was_started then records.start(record) end
        refresh(record)
        added[#added + 1] = record.id and list ~= edited and record or nil
      end
      record._was_started = nil
    end
  end
  return added
end

return merge
