-- What the window asks about the world. Asking changes nothing, so a replay need not repeat it.
local bounded = require "bounded"
local class = require "class"
local classes = require "classes"
local environment = require "environment"
local export = require "export"
local hierarchy = require "tools.hierarchy"
local history = require "tools.history"
local hooks = require "hooks"
local inspection = require "tools.inspection"
local meter = require "tools.meter"
local motion = require "motion"
local ordered = require "ordered"
local painting = require "tools.painting"
local picking = require "tools.picking"
local selection = require "selection"
local state = require "state"

local questions = {
  hierarchy = hierarchy.rebuild, rows = hierarchy.rows, numbers = inspection.numbers, times = meter.take,
}

local Sim, Tools = environment.moonbox.Sim, environment.moonbox.Tools
local PATIENCE = 50 -- millions of instructions, for a condition or a getter that a user wrote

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

--- Asked once a frame, with what painting.lua is to show in the next.
function questions.status(view)
  local is_enabled, record = Tools.IsEnabled(), selection.record()
  painting.prepare(is_enabled and view or nil)
  meter.switch(is_enabled and view.timing == true)
  return {
    enabled = is_enabled, stopped = Sim.IsStopped(), tick = state.tick, entities = state.count,
    undo = history.title(), selected = record and record.id, frozen = record and record.body_type == "static",
    title = record and ("%s #%d"):format(record.class.name, record.id), trouble = record and trouble_of(record),
  }
end

local function hit(record)
  motion.current(record)
  local is_loose = record.shapes ~= nil and record.body_type == "dynamic"
  return { id = record.id, x = record.x, y = record.y, angle = record.angle, loose = is_loose }
end

function questions.entity_at(x, y, reach)
  local record = picking.entity(x, y, reach, selection.record())
  return record and hit(record)
end

function questions.bodies_at(x, y, reach)
  local ids = {}
  for index, record in ipairs(picking.bodies(x, y, reach)) do ids[index] = record.id end
  return ids
end

function questions.pose(id)
  return state.by_id[id] and hit(state.by_id[id])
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

local READING = { __close = function(before) state.drawing, state.random = false, before.random end }

local function exported(ok, ...)
  if not ok then error(..., 0) end
  return export.these(...)
end

return function(name, ...)
  local _ <close> = setmetatable({ random = state.random }, READING)
  state.drawing = true
  return exported(bounded.call(PATIENCE, questions[name], ...))
end
