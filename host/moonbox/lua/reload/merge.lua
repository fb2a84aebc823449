-- Makes the edits in the live world. Everything that could fail has been tried by now.
local adoption = require "reload.adoption"
local changes = require "entities.changes"
local class = require "scripting.class"
local closures = require "reload.closures"
local deep = require "scripting.deep"
local hooks = require "entities.hooks"
local matching = require "reload.matching"
local ordered = require "core.ordered"
local origins = require "state.origins"
local property = require "entities.property"
local provenance = require "scripting.provenance"
local records = require "entities.records"
local sequences = require "reload.sequences"
local sources = require "core.sources"
local state = require "core.state"
local tables = require "core.tables"
local write = require "reload.write"

local merge = {}

local NONE = {}

--- Removes what the old files made and the new ones do not. Gives the entities' records.
function merge.remove_deleted(compared)
  local removed = {}
  for _, birth in ipairs(compared.old.births) do
    local live = not compared.to_new[birth.record] and compared.old.to_live[birth.record]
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
    if other and other ~= record and compared.to_old[other] then
      local live = compared.new.to_live[other]
      if not live or live.removed_at then return true end
    end
  end
  return false
end

-- A function of a changed file gives way to the new run's, which then shares the live one's cells.
local function outdated_functions(compared, adopter)
  local replacements, old = {}, compared.old
  for _, node in ipairs(old.nodes) do
    local twin, live = compared.to_new[node], old.to_live[node]
    if type(node) == "function" and twin and live and compared:is_outdated(node) then
      compared.new.to_live[twin] = nil
      replacements[live] = adopter:adopt(twin)
    end
  end
  return replacements
end

-- `changed` is the set of the live tables that were written to.
local function settle_classes(compared, parents, changed)
  for subject, parent in next, parents do class.set_parent(subject, parent or nil) end
  for key, subject in next, compared.old.provenance.classes do
    local live = provenance.classes[key]
    if live and not compared.to_new[subject] and not compared.kept_classes[live] then
      provenance.classes[key] = nil
      if live.super then live.super.subclasses[live] = nil end
    end
  end
  if not next(compared.bystanders) then return class.relink_all() end
  for subject, own in next, class.parts do
    local has_run = parents[subject] ~= nil and own.engine.file
    if has_run or changed[own.members] or changed[own.accessors] then class.relink(subject) end
  end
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
  local record = edit.kind == "object" and state.records[edit.live]
  if record then hooks.enlist(record.owner or record) end
  if edit.kind ~= "record" or not edit.live.id or edit.live.removed_at then return end
  local specs = property.all(edit.live.class)
  for _, key in ipairs(edit.keys) do
    if specs[key] and specs[key].changed then specs[key].changed(edit.live) end
  end
end

local function overwrite(adopter, live, node, keeps)
  for key in next, live do
    if not (keeps and keeps(key)) then live[key] = nil end
  end
  for key, value in next, node do
    if not (keeps and keeps(key)) then live[key] = adopter:adopt(value) end
  end
end

-- A class or a world that the old files lack, and the live world still has, has nothing to be compared with.
local function renew_leftovers(compared, adopter)
  local new = compared.new
  for _, subject in next, new.provenance.classes do
    local live = not compared.to_old[subject] and new.to_live[subject]
    for _, section in ipairs(live and live ~= subject and class.SECTIONS or NONE) do
      overwrite(adopter, class.parts[live][section], new.parts[subject][section])
    end
  end
  for number, world in ipairs(new.state.worlds) do
    local live = not compared.to_old[world] and state.worlds[number]
    if live then
      overwrite(adopter, live, world, function(key) return key == "order" or live.family.derived[key] end)
      changes.world_changed(live)
    end
  end
end

-- Worlds are known by their numbers, so only the last can go, and only if nothing is in it.
local function drop_unused_worlds(compared)
  local before, after = #compared.old.state.worlds, #compared.new.state.worlds
  if after >= before or #state.worlds > before then return end
  for _, record in ipairs(state.entities) do after = math.max(after, not record.removed_at and record.world or 1) end
  for number = #state.worlds, after + 1, -1 do records.drop(table.remove(state.worlds, number)) end
end

local function update_provenance(old, new)
  for file in next, old.provenance.births do provenance.births[file], provenance.draws[file] = nil, nil end
  for file, made in next, new.provenance.births do
    provenance.births[file], provenance.draws[file] = matching.for_live(made, new.to_live), new.provenance.draws[file]
  end
  provenance.looked_up = tables.copy(new.provenance.looked_up, tables.copy(provenance.looked_up))
  provenance.class_files = deep.copy(new.provenance.class_files) -- the trial's own table is reset with its engine
  for source, texts in next, new.sources.versions do -- a save needs the texts that were given to `load` too
    for _, text in ipairs(texts) do sources.remember(source, text) end
  end
  for file, text in next, new.sources.texts do sources.note(file, text) end
end

local function adopt_new_records(compared, adopter)
  local makers = {} -- such as the map that an entity is an object of
  for _, birth in ipairs(compared.new.births) do makers[birth.record] = birth.maker and { birth.maker } end
  for _, record in ipairs(compared.records.new) do
    if not compared.to_old[record] and not compared.new.to_live[record] then
      record.removed_at = (is_orphan(compared, record) or is_orphan(compared, makers[record] or NONE)) and 0 or nil
      adopter:adopt(record.object)
    end
  end
end

-- Gives each class's parent, or false.
local function adopt_classes(compared, adopter)
  local parents = {}
  for key, subject in next, compared.new.provenance.classes do
    local parent = rawget(subject, "super")
    provenance.classes[key] = adopter:adopt(subject)
    parents[provenance.classes[key]] = adopter:adopt(parent) or false
  end
  return parents
end

-- Gives the records among what was edited, which are unlinked until `resume`.
local function write_all(compared, adopter, found)
  local edited = {}
  for _, edit in ipairs(found) do
    local record = edit.kind == "record" and edit.live
    if record and not record.removed_at then
      edited[#edited + 1], adopter.was_started[record] = record, record._started
      records.stop(record)
      if record.family.before_edit then record.family.before_edit(record) end
    end
    if not (record and record.removed_at) then write(compared, adopter, edit) end
  end
  return edited
end

local function resume(list, was_started)
  for _, record in ipairs(list) do
    if not record.removed_at then
      if was_started[record] then records.start(record) end
      refresh(record)
    end
  end
end

--- Gives the entities' records that are new.
function merge.apply(compared, found)
  local adopter = adoption.new(compared.new)
  local replacements = outdated_functions(compared, adopter)
  adopt_new_records(compared, adopter)
  renew_leftovers(compared, adopter)
  local parents = adopt_classes(compared, adopter)
  local edited = write_all(compared, adopter, found)
  adopter:finish()

  admit(adopter.records)
  compared.closures = closures.new(compared, adopter, replacements)
  sequences.edit_inline(compared)
  local changed = compared.instances:replace(compared.closures)
  for _, edit in ipairs(found) do changed[edit.live] = true end
  settle_classes(compared, parents, changed)
  drop_unused_worlds(compared)
  update_provenance(compared.old, compared.new)
  origins.update(compared.new, found)
  for _, edit in ipairs(found) do react(edit) end
  resume(adopter.records, adopter.was_started)
  resume(edited, adopter.was_started)
  return tables.map(adopter.records, function(record) return record.id and not record.removed_at and record end)
end

return merge
