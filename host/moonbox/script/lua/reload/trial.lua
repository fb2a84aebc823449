-- A trial run: some version of a project's files, started in an engine of its own. It cannot touch the live world.
local boot = require "boot"
local errors = require "errors"
local guard = require "guard"
local library = require "library"
local likeness = require "reload.likeness"
local origin = require "origin"
local project = require "project"
local props = require "props"
local side = require "reload.side"

local trial = {}

local LEAVING = setmetatable({}, { __close = library.claim_strings })

--- Runs an action in a trial's engine, and raises what it raises.
function trial.check(run, action, ...)
  local engine = run.require
  local _ <close> = LEAVING
  engine("library").claim_strings()
  guard.restart()
  local its_errors = engine "errors"
  local ok, caught = xpcall(action, its_errors.capture, ...)
  guard.restart()
  if not ok then error(errors.adopt(its_errors.report(caught)), 0) end
end

--- `take` is { hosts, built_in, edits_built_in, classes, scene, modules, seed, args }.
--- `ids` are those that its entities are to get. Gives a side, or raises what the files raised.
function trial.run(take, is_second_run, ids)
  side.live = side.live or side.new(require)
  local engine = boot { functions = take.hosts[is_second_run and 2 or 1], guard = guard }
  library.claim_strings()
  local run = side.new(engine)
  local requests, its_origin = engine "requests", engine "origin"
  engine("errors").of_trial = {}
  its_origin.earlier_draws, its_origin.planned_ids = origin.draws, ids

  trial.check(run, function()
    -- Built-in classes that nobody has edited count as part of the engine, which spares comparing them.
    if take.edits_built_in then likeness.establish(run, false) end
    requests.load_classes(table.unpack(take.built_in))
    if not take.edits_built_in then likeness.establish(run, true) end
    requests.configure(take.seed, take.args)
    engine("environment").moonbox.Sim.Persist = props.copy(origin.persist)
    requests.load_classes(table.unpack(take.classes))
    if take.scene then requests.run_scene(take.scene) end
  end)
  for _, module in ipairs(take.modules) do
    if project.results[module] then trial.load(run, module) end
  end
  return run
end

--- Raises the first error that a hook made in `run`, unless `other` had the same.
function trial.refuse_errors(run, other)
  local known = {}
  for _, report in ipairs(other and other.require("errors").of_trial or {}) do known[report.message] = true end
  for _, report in ipairs(run.require("errors").of_trial) do
    if not known[report.message] then error(errors.adopt(report), 0) end
  end
end

--- Runs one more module in a trial.
function trial.load(run, file)
  trial.check(run, run.require("project").load, file)
end

return trial
