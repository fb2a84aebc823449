-- The Lua half of the REPL's commands about the past. Each takes its console's number first.
local console = require "console.console"
local environment = require "scripting.environment"
local errors = require "scripting.errors"
local export = require "query.export"
local grids = require "query.grids"
local plots = require "editor.plots"
local scope = require "console.scope"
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
  if select(2, Range()) == state.tick then errors.refuse("This is the last tick. Go :back first, and then :rerun.") end
  Sim.Rerun()
  return Range() and tell_tick(number, screen) or ""
end

local function prepare(number, command, code)
  if not select(2, scope.compile("repl", code)) then errors.refuse("%s needs an expression, got %s.", command, code) end
  return scope.prepare(console.by_number[number].kept, "repl", code)
end

--- `code` gives a table and a key.
function commands.why(number, screen, code)
  local subject, key = prepare(number, ":why", code)()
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

--- Whether an expression is true now, and the tick. It cannot change the world.
function commands.holds(number, code)
  local ok, result = plots.look(PATIENCE, ":until", prepare(number, ":until", code))
  if not ok then error(result, 0) end
  return export.these(result and true or false, state.tick)
end

return commands
