-- Takes the world's facts out of the engine, and puts others in. Snapshots and saves are both made of these.
local changes = require "entities.changes"
local class = require "scripting.class"
local classes = require "scripting.classes"
local collisions = require "physics.collisions"
local hooks = require "entities.hooks"
local lifecycle = require "entities.lifecycle"
local motion = require "entities.motion"
local ordered = require "core.ordered"
local pausing = require "entities.pausing"
local project = require "scripting.project"
local provenance = require "scripting.provenance"
local records = require "entities.records"
local sound = require "gameplay.sound"
local sources = require "core.sources"
local state = require "core.state"
local sync = require "physics.sync"
local tables = require "core.tables"

local world = {}

local NOTES = { "births", "draws", "classes", "class_files", "persist", "looked_up" }

--- The facts share their tables with the running world.
function world.facts()
  local facts = { notes = {}, active = records.active(), pushes = motion.pending_pushes() }
  for key in next, state.KEYS.kept do facts[key] = state[key] end
  for _, key in ipairs(NOTES) do facts.notes[key] = provenance[key] end
  facts.touching = collisions.touching_pairs(facts.active)
  facts.results = tables.copy(project.results)
  facts.by_name, facts.texts = tables.copy(classes.by_name), tables.copy(sources.texts)
  for _, record in ipairs(facts.active) do
    if record.id then motion.current(record) end
  end
  return facts
end

--- Ends every record, calling no script, and tears the physics down.
function world.clear()
  local active = records.active()
  for _, record in ipairs(active) do
    if record.id then motion.leave(record) end
    records.stop(record)
  end
  for _, record in next, state.records do
    if not record.family.is_numbered then record.removed_at = record.removed_at or -1 end
  end
  for _, record in ipairs(active) do
    if record.id then hooks.enlist(record) end
  end
  state.entities, state.by_id, state.count = {}, {}, 0
  sync.reset()
  sound.stop_all()
end

-- A pair that was touching has had its begin, and is owed an end.
local function restore_touching(touching)
  local slots = {}
  for at = 1, #touching, 2 do
    local a, b = touching[at], touching[at + 1]
    a._touching, b._touching = a._touching or {}, b._touching or {}
    a._touching[b], b._touching[a] = true, true
    slots[at], slots[at + 1] = a._slot, b._slot
  end
  return slots
end

--- Puts facts in place after `clear`. Their records have no derived keys. Nothing has crossed to the physics yet.
function world.install(facts)
  for key in next, state.KEYS.kept do state[key] = facts[key] end
  for _, key in ipairs(NOTES) do provenance[key] = facts.notes[key] end
  tables.refill(project.results, facts.results)
  tables.refill(classes.by_name, facts.by_name)
  tables.refill(sources.texts, facts.texts)
  class.relink_all()

  for _, each in ipairs(state.worlds) do
    changes.world_changed(each)
    pausing.is_any = pausing.is_any or each.standing
  end
  for _, record in ipairs(facts.active) do
    if record.id then lifecycle.reinstate(record) end
  end
  for _, record in ipairs(facts.active) do
    if record.id then hooks.enlist(record) else records.start(record) end
  end
  hooks.resume_all()
  provenance.enter(provenance.file())
end

--- Builds the physics, after `install`.
function world.build(facts)
  hooks.refresh()
  sync.resume(restore_touching(facts.touching))
  for _, push in ipairs(facts.pushes) do motion.push(table.unpack(push)) end
end

--- The keys of the engine and of its records that nothing declares, and that a save may therefore treat wrongly.
function world.undeclared()
  local found, keys = {}, state.KEYS
  for key in next, state do
    found["state." .. key] = not (keys.kept[key] or keys.derived[key] or keys.outside[key] or key:find("^%u")) or nil
  end
  for _, record in next, state.records do
    local family = record.family
    for key in next, record do
      if not (family.kept[key] or family.derived[key]) then found[family.name .. "." .. key] = true end
    end
  end
  return ordered.keys(found)
end

return world
