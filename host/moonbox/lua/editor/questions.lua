-- What the window asks about the world. Asking changes nothing, so a replay need not repeat it.
local built = require "editor.built"
local class = require "scripting.class"
local classes = require "scripting.classes"
local environment = require "scripting.environment"
local hierarchy = require "editor.hierarchy"
local hooks = require "entities.hooks"
local inspection = require "editor.inspection"
local literals = require "editor.literals"
local loads = require "editor.loads"
local motion = require "entities.motion"
local ordered = require "core.ordered"
local painting = require "editor.painting"
local picking = require "editor.picking"
local plots = require "editor.plots"
local scale = require "physics.scale"
local selection = require "console.selection"
local sliders = require "gameplay.sliders"
local state = require "core.state"
local tables = require "core.tables"
local undo = require "editor.undo"

local questions = {
  hierarchy = hierarchy.rebuild, rows = hierarchy.rows, edits = literals.edits,
  since_start = built.since_start, unfiled = built.unfiled, note_filed = built.note_filed,
}

local Sim, Tools = environment.moonbox.Sim, environment.moonbox.Tools

local function trouble_of(entity)
  local lines = {}
  for record, reports in next, hooks.suspended do
    for hook, report in next, (record == entity or record.owner == entity) and reports or {} do
      lines[#lines + 1] = ("%s is suspended: %s"):format(hook, tostring(report))
    end
  end
  table.sort(lines)
  return table.concat(lines, "\n")
end

--- Asked once a frame, with what painting.lua is to show in the next. The past must not take the tools away.
function questions.status(view)
  local is_enabled, record = Tools.IsEnabled() or view.keeps_tools == true, selection.record()
  painting.prepare(is_enabled and view or nil)
  return {
    enabled = is_enabled, stopped = Sim.IsStopped(), tick = state.tick, entities = state.count,
    undo = undo.title(), selected = record and record.id, frozen = record and record.body_type == "static",
    title = record and ("%s #%d"):format(record.class.name, record.id), trouble = record and trouble_of(record),
    plots = plots.names(), sliders = sliders.list(),
  }
end

local function hit(record)
  motion.current(record)
  local is_loose = record.shapes ~= nil and record.body_type == "dynamic"
  local pixel = scale.pixel(record.world)
  return { id = record.id, x = record.x, y = record.y, angle = record.angle, loose = is_loose, pixel = pixel }
end

function questions.entity_at(x, y, reach)
  local record = picking.entity(x, y, reach, selection.record())
  return record and hit(record)
end

function questions.bodies_at(x, y, reach)
  return tables.map(picking.bodies(x, y, reach), function(record) return record.id end)
end

function questions.pose(id)
  return state.by_id[id] and hit(state.by_id[id])
end

function questions.loads(id)
  return loads.on(state.by_id[id])
end

function questions.sections()
  return selection.record() and inspection.sections(selection.record()) or {}
end

--- The names of the classes of entities: the project's, and the built-in ones.
function questions.classes()
  local own, built_in = {}, {}
  for name, owner in ordered.pairs(classes.by_name) do
    if class.descends(owner, environment.built_in.Entity) then
      table.insert(classes.file_of(owner) and own or built_in, name)
    end
  end
  return own, built_in
end

return questions
