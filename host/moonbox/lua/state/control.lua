-- Sim's calls that replace or keep the whole world. world_control.py does the work, since that takes several requests.
local errors = require "scripting.errors"
local fault = require "core.fault"
local guard = require "core.guard"
local host = require "core.host"
local project = require "scripting.project"
local provenance = require "scripting.provenance"
local state = require "core.state"
local validators = require "scripting.validators"

local control = {}

control.is_stopped = false
control.created_at_start = 0 -- Stop discards the records of a later `order`
control.is_muted = false -- history is running a tick again, so what it asks for has been done
control.muted_action = nil -- the last that such a tick asked for
control.are_files_spared = false -- by a rerun, whose saves would replace later ones

--- History's: "present", "past", or "under way" to another tick.
function control.whereabouts()
  return "present"
end

local due = {} -- { call, action, argument, file, line }

local function perform(call, action, argument)
  if type(action) == "function" then return action() end
  if action == "save_world" and control.are_files_spared then return end
  local _, problem = host[action](argument)
  host.cap_memory(true)
  if problem then fault.raise("%s %s", call, problem) end
end

local function is_save_due()
  for _, entry in ipairs(due) do
    if entry[2] == "save_world" then return true end
  end
  return false
end

-- Raises now what would go wrong later, where that can be known. A reload's trial run has no such host function, and
-- gets the answer that the line got before.
local function check(call, action, path)
  local problem = provenance.recall(call, function()
    return host.check_path and select(2, host.check_path(action, path, is_save_due())) or ""
  end, true)
  if problem ~= "" then fault.raise("%s %s", call, problem) end
end

--- Whether no tick, hook, coroutine or file is under way.
function control.is_at_rest()
  return not (state.ticking or guard.depth > 0 or project.is_loading() or coroutine.isyieldable())
end

-- `action` is a function, or the name of the host's. It waits for the end of what is under way.
local function ask(call, action, argument)
  validators.not_drawing(call)
  if not control.is_at_rest() then
    if argument then check(call, action, argument) end
    if control.is_muted then
      control.muted_action = action
    else
      due[#due + 1] = { call, action, argument, fault.caller() }
    end
  else
    perform(call, action, argument)
  end
end

control.ask = ask

--- Call between ticks.
function control.catch_up()
  if not due[1] then return end
  local asked = due
  due = {}
  for _, entry in ipairs(asked) do
    local ok, caught = xpcall(perform, errors.capture, table.unpack(entry, 1, 3))
    if not ok then
      local report = errors.report(caught)
      report.file, report.line = entry[4], entry[5]
      errors.log(report)
    end
  end
end

--- A tick after Stop is a new start.
function control.before_tick()
  if not control.is_stopped then return end
  control.is_stopped = false
  perform("Sim.Play", "note_start")
end

--- Adds this module's calls to Sim.
function control.extend(Sim)
  --- The one table that `Restart` and `LoadScene` keep.
  ---@type table
  Sim.Persist = {}

  --- Makes the world as it is now the one that `Stop` goes back to, and lets it run.
  function Sim.Play()
    ask("Sim.Play", "note_start")
    control.is_stopped = false
    host.set_paused(false)
  end

  --- Puts the world back as it was at `Play`, or at the start, and pauses. Edits to files stay.
  function Sim.Stop()
    if not control.is_stopped then ask("Sim.Stop", "stop") end
  end

  --- Whether `Stop` has been called, and no tick has run since.
  ---@return boolean
  function Sim.IsStopped()
    return control.is_stopped
  end

  --- Starts the scene afresh, keeping only `Sim.Persist`.
  function Sim.Restart()
    ask("Sim.Restart", "start_scene")
  end

  --- Starts another scene, keeping only `Sim.Persist`.
  ---@param path string in the project or its scripts/
  function Sim.LoadScene(path)
    ask("Sim.LoadScene", "start_scene", validators.need("Sim.LoadScene", validators.text, path))
  end

  --- Writes the whole world to a file, or nothing.
  ---@param path string in the project, ending in .json
  function Sim.Save(path)
    ask("Sim.Save", "save_world", validators.need("Sim.Save", validators.text, path))
  end

  --- Replaces the world with a saved one, or leaves it as it is.
  ---@param path string
  function Sim.Load(path)
    ask("Sim.Load", "load_world", validators.need("Sim.Load", validators.text, path))
  end

  --- A digest of all that a save holds of the world.
  ---@return string
  function Sim.Hash()
    return require("state.writing").hash()
  end
end

return control
