-- A trial run: some version of a project's files, started in an engine of its own. It cannot touch the live world.
local engines = require "reload.engines"
local errors = require "errors"
local origin = require "origin"
local project = require "project"
local props = require "props"

local trial = {}

trial.check = engines.check

--- `take` is { hosts, built_in, edits_built_in, classes, scene, modules, seed, args }.
--- `ids` are those that its entities are to get. Gives a side, or raises what the files raised.
function trial.run(take, is_second_run, ids)
  local run = engines.borrow(take, take.hosts[is_second_run and 2 or 1])
  local engine = run.require
  local requests, its_origin = engine "requests", engine "origin"
  engine("errors").of_trial = {}
  its_origin.earlier_draws, its_origin.planned_ids = origin.draws, ids

  trial.check(run, function()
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
