-- Makes the edits in the live world. Everything that could fail has been tried by now.
local adoption = require "reload.adoption"
local births = require "reload.births"
local changes = require "entities.changes"
local class = require "scripting.class"
local deep = require "scripting.deep"
local hooks = require "entities.hooks"
local ordered = require "core.ordered"
local property = require "entities.property"
local provenance = require "scripting.provenance"
local records = require "entities.records"
local replace = require "reload.replacement"
local sources = require "core.sources"
local state = require "core.state"
local write = require "reload.write"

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
  for key, subject in next, compared.old.require("scripting.provenance").classes do
    local live = provenance.classes[key]
    if live and not compared.twins[subject] and not compared.kept_classes[live] then
      provenance.classes[key] = nil
      if live.super then live.super.subclasses[live] = nil end
    end
  end
  class.relink_all()
end

local function admit(new_records)
  table.sort(new_records, ordered.by_creation)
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
  if record.number then changes.world_changed(record) end
  if record.owner and record.owner.id and not record.owner.removed_at then changes.reshaped(record.owner) end
end

-- What an assignment or a setter would do besides: a new hook is called, and a body that becomes static stops.
local function react(edit)
  local holder = edit.kind == "object" and state.records[edit.live]
  if holder then hooks.enlist(holder.owner or holder) end
  if edit.kind ~= "record" or not edit.live.id or edit.live.removed_at then return end
  local specs = property.all(edit.live.class)
  for _, key in ipairs(edit.keys) do
    if specs[key] and specs[key].changed then specs[key].changed(edit.live) end
  end
end

local function overwrite(adopting, live, node, keeps)
  for key in next, live do
    if not (keeps and keeps(key)) then live[key] = nil end
  end
  for key, value in next, node do
    if not (keeps and keeps(key)) then live[key] = adopting:take(value) end
  end
end

-- A class or a world that the old files lack, and the live world still has, has nothing to be compared with.
local function renew_leftovers(compared, adopting)
  local new = compared.new
  for _, subject in next, new.require("scripting.provenance").classes do
    local live = not compared.olds[subject] and new.to_live[subject]
    for _, section in ipairs(live and live ~= subject and class.SECTIONS or NONE) do
      overwrite(adopting, class.parts[live][section], new.parts[subject][section])
    end
  end
  for number, world in ipairs(new.require("core.state").worlds) do
    local live = not compared.olds[world] and state.worlds[number]
    if live then
      overwrite(adopting, live, world, function(key) return key == "order" or records.is_cache(key) end)
      changes.world_changed(live)
    end
  end
end

-- Worlds are known by their numbers, so only the last can go, and only if nothing is in it.
local function drop_spare_worlds(compared)
  local before, after = #compared.old.require("core.state").worlds, #compared.new.require("core.state").worlds
  if after >= before or #state.worlds > before then return end
  for _, record in ipairs(state.entities) do after = math.max(after, not record.removed_at and record.world or 1) end
  for number = #state.worlds, after + 1, -1 do records.drop(table.remove(state.worlds, number)) end
end

local function keep_notes(compared, kept_texts)
  local its_provenance = compared.new.require "scripting.provenance"
  for file in next, compared.old.require("scripting.provenance").births do provenance.births[file], provenance.draws[file] = nil, nil end
  for file, made in next, its_provenance.births do
    provenance.births[file], provenance.draws[file] = births.for_live(made, compared.new.to_live), its_provenance.draws[file]
  end
  provenance.class_files = deep.copy(its_provenance.class_files) -- the trial's own table is rewound with its engine
  for file, text in next, kept_texts do sources.note(file, text) end
end

local function adopt_new_records(compared, adopting)
  for _, record in ipairs(compared.records.new) do
    if not compared.olds[record] and not compared.new.to_live[record] then
      record.removed_at = is_orphan(compared, record) and 0 or nil
      adopting:take(record.object)
    end
  end
end

-- Gives each class's parent, or false.
local function adopt_classes(compared, adopting)
  local parents = {}
  for key, subject in next, compared.new.require("scripting.provenance").classes do
    local parent = rawget(subject, "super")
    provenance.classes[key] = adopting:take(subject)
    parents[provenance.classes[key]] = adopting:take(parent) or false
  end
  return parents
end

-- Gives the records among what was edited, which are unlinked until `resume`.
local function write_all(compared, adopting, found)
  local edited = {}
  for _, edit in ipairs(found) do
    local record = edit.kind == "record" and edit.live
    if record and not record.removed_at then
      edited[#edited + 1], record._was_started = record, record._started
      records.stop(record)
      if record.family.before_edit then record.family.before_edit(record) end
    end
    if not (record and record.removed_at) then write(compared, adopting, edit) end
  end
  return edited
end

local function resume(list)
  for _, record in ipairs(list) do
    if not record.removed_at then
      if record._was_started then records.start(record) end
      refresh(record)
    end
    record._was_started = nil
  end
end

--- Gives the entities' records that are new.
function merge.apply(compared, found)
  local adopting = adoption.new(compared.new)
  local replacements = outdated_functions(compared, adopting)
  adopt_new_records(compared, adopting)
  renew_leftovers(compared, adopting)
  local parents = adopt_classes(compared, adopting)
  local edited = write_all(compared, adopting, found)
  adopting:finish()

  admit(adopting.records)
  if next(replacements) then replace(replacements, compared.holders:carriers()) end
  settle_classes(compared, parents)
  drop_spare_worlds(compared)
  keep_notes(compared, compared.new.require("core.sources").texts)
  for _, edit in ipairs(found) do react(edit) end
  resume(adopting.records)
  resume(edited)

  local added = {}
  for _, record in ipairs(adopting.records) do
    added[#added + 1] = record.id and not record.removed_at and record or nil
  end
  return added
end

return merge
