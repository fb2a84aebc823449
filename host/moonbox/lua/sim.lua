-- Sim: time, and control of the run.
local class = require "scripting.class"
local classes = require "scripting.classes"
local control = require "state.control"
local environment = require "scripting.environment"
local fault = require "core.fault"
local guard = require "core.guard"
local history = require "history.driver"
local history_api = require "history.api"
local host = require "core.host"
local plots = require "editor.plots"
local project = require "scripting.project"
local provenance = require "scripting.provenance"
local random = require "scripting.random"
local state = require "core.state"
local tables = require "core.tables"
local tick = require "tick"
local typos = require "entities.typos"
local validators = require "scripting.validators"

local function record(has_no_input, earlier)
  local _ <close> = history.recording(earlier)
  tick(has_no_input)
end

-- `has_no_input` spares the tick asking the host for some. `earlier` is a tick of history's, whose input it is to have.
local function advance(has_no_input, earlier)
  control.before_tick()
  record(has_no_input, earlier)
  plots.sample()
  control.catch_up()
end

--- Time, and control of the run.
local Sim = {}
control.extend(Sim)
history_api.extend(Sim)
history.advance, history.run_tick = advance, tick

--- From `--arg key=value`, or Python's `Sandbox(args={...})`.
---@type table<string, any>
Sim.Args = {}

--- The number of the tick that is running, or of the last one.
---@return integer
function Sim.Tick()
  return state.tick
end

--- Simulated seconds.
---@return number
function Sim.Time()
  return state.tick / 60
end

--- Runs ticks now, paused or not. For the REPL, `eval` and tests.
---@param ticks? integer 1 if left out
function Sim.Step(ticks)
  ticks = validators.accept("Sim.Step", validators.count, ticks == nil and 1 or ticks)
  if not control.is_at_rest() then
    fault.raise("Sim.Step works from the REPL, eval and tests, not from a hook, a coroutine or a file that is loading. "
      .. "To act later, use Think.")
  end
  validators.not_drawing("Sim.Step")
  local _ <close> = history.GOING_ON
  for _ = 1, ticks do
    advance()
    guard.check()
  end
end

--- Stops time. The window and the REPL go on.
function Sim.Pause()
  host.set_paused(true)
end

--- Undoes `Pause`.
function Sim.Resume()
  host.set_paused(false)
end

--- Whether time stands still.
---@return boolean
function Sim.IsPaused()
  return (host.pace())
end

--- How many simulated seconds pass in a real one. A tick stays 1/60 s.
---@param speed number
function Sim.SetSpeed(speed)
  if not validators.positive.parse(speed) then
    validators.reject("Sim.SetSpeed", validators.positive, "To stop, use Sim.Pause().", speed)
  end
  host.set_speed(speed)
end

--- Simulated seconds in a real one.
---@return number
function Sim.GetSpeed()
  return (select(2, host.pace()))
end

--- Ends the run after this tick.
function Sim.Quit()
  host.quit()
end

environment.offer("Sim", Sim)

local sim = { advance = advance }

function sim.configure(seed, args)
  random.seed(seed)
  tables.refill(Sim.Args, args)
end

function sim.tick()
  return state.tick
end

function sim.run_scene(file)
  do
    provenance.looked_up = { [provenance.TILES] = provenance.looked_up[provenance.TILES] }
    local _ <close> = class.note_lookups(provenance.looked_up)
    project.load(file)
  end
  typos.warn_of_hooks(classes.by_name)
end

return sim
