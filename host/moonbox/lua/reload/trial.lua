-- A trial run: some version of a project's files, started in an engine of its own. It cannot touch the live world.
local deep = require "scripting.deep"
local engines = require "reload.engines"
local errors = require "scripting.errors"
local project = require "scripting.project"
local provenance = require "scripting.provenance"

local trial = {}

trial.check = engines.check

--- `take` is { hosts, built_in, edits_built_in, classes, scene, modules, seed, args }.
--- `ids` are those that its entities are to get. Gives a side, or raises what the files raised.
function trial.run(take, is_second_run, ids)
  local run = engines.borrow(take, take.hosts[is_second_run and 2 or 1])
  local engine = run.require
  local sim, its_provenance = engine "sim", engine "scripting.provenance"
  engine("scripting.errors").of_trial = {}
  its_provenance.earlier_draws, its_provenance.planned_ids = provenance.draws, ids

  trial.check(run, function()
    sim.configure(take.seed, take.args)
    engine("scripting.environment").moonbox.Sim.Persist = deep.copy(provenance.persist)
    engine("scripting.project").load_classes(table.unpack(take.classes))
    if take.scene then sim.run_scene(take.scene) end
  end)
  for _, module in ipairs(take.modules) do
    if project.results[module] then trial.load(run, module) end
  end
  return run
end

--- Raises the first error that a hook made in `run`, unless `other` had the same.
function trial.refuse_errors(run, other)
  local known = {}
  for _, report in ipairs(other and other.require("scripting.errors").of_trial or {}) do known[report.message] = true end
  for _, report in ipairs(run.require("scripting.errors").of_trial) do
    if not known[report.message] then error(errors.adopt(report), 0) end
  end
end

--- Runs one more module in a trial.
function trial.load(run, file)
  trial.check(run, run.require("scripting.project").load, file)
end

return trial
