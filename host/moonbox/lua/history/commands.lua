-- The Lua half of the REPL's commands about the past. Each takes its console's number first.
local columns = require "query.columns"
local console = require "console.console"
local environment = require "scripting.environment"
local errors = require "scripting.errors"
local export = require "query.export"
local getter_hints = require "console.getter_hints"
local grids = require "query.grids"
local plots = require "editor.plots"
local state = require "core.state"
local tables = require "core.tables"

local commands = {}

local PATIENCE = 20 -- millions of instructions, for one look at a condition

local moonbox = environment.moonbox
local Sim, Range, Why = tables.copy(moonbox.Sim), moonbox.History.Range, moonbox.Why

local function tell_tick(number, screen)
  if not screen then return console.answer(number, nil, state.tick) end
  local first, last = Range()
  return export.these { kind = "text", text = ("Tick %d. History has %d to %d."):format(state.tick, first, last) }
end

function commands.seek(number, screen, tick)
  Sim.Seek(tick)
  return tell_tick(number, screen)
end

function commands.back(number, screen, ticks)
  Sim.Rewind(ticks)
  return tell_tick(number, screen)
end

function commands.rerun(number, screen)
  if select(2, Range()) == state.tick and not require("history.rerun").goal() then
    errors.refuse("This is the last tick. Go :back first, and then :rerun.")
  end
  Sim.Rerun()
  return Range() and tell_tick(number, screen) or ""
end

-- A table and a key, where `path` gives them; and else a function. Only a setting's getter stands for a key.
local function question(number, code, path, is_getter)
  local read = console.expression(number, ":why", code)
  if not path then
    getter_hints(console.by_number[number].kept, code)
    return read
  end
  local subject, key = console.expression(number, ":why", path)()
  local record = state.records[subject]
  local is_local = rawequal(subject, environment.globals) and console.by_number[number].kept[key]
  local is_call = is_getter and not (record and record.class and columns.spec(record, key))
  if type(subject) ~= "table" or is_local or is_call then return read end
  return subject, key
end

--- `code` is an expression. If it ends with a key, `path` is code that gives the table and the key.
function commands.why(number, screen, code, path, is_getter)
  local subject, key = question(number, code, path, is_getter)
  local changes = Why(subject, key, screen and screen.rows)
  if not screen then return console.answer(number, nil, changes) end
  if not changes[1] then
    return export.these { kind = "text", text = ("It has not changed since tick %d."):format((Range())) }
  end
  local has_cause = false
  for _, change in ipairs(changes) do
    change.where = change.file and change.file .. (change.line and ":" .. change.line or "")
    has_cause = has_cause or change.cause ~= nil
  end
  grids.titles_of[changes] = { "tick", "old", "new", "where", "hook", "entity", has_cause and "cause" or nil }
  return console.answer(number, screen, changes)
end

local last_condition -- which has had its hints

--- Whether an expression is true now, and the tick. It cannot change the world.
function commands.holds(number, code)
  if code ~= last_condition then getter_hints(console.by_number[number].kept, code) end
  last_condition = code
  local ok, result = plots.look(PATIENCE, ":until", console.expression(number, ":until", code))
  if not ok then error(result, 0) end
  return export.these(result and true or false, state.tick)
end

return commands
