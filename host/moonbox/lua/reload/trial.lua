-- A trial run: some version of a project's files, started in an engine of its own. It cannot touch the live world.
local deep = require "scripting.deep"
local engines = require "reload.engines"
local errors = require "scripting.errors"
local project = require "scripting.project"
local provenance = require "scripting.provenance"
local renaming = require "reload.renaming"
local sources = require "core.sources"
local tables = require "core.tables"

local trial = {}

--- `setup` is { hosts, built_in, edits_built_in, classes, scene, line_ids: the scene's, modules, seed, args }, and
--- perhaps `bystanders`, a set of class files that need not run, and `abridged`, the part of the scene that must.
--- It `is_old` if its scene is the one that made the live world.
--- `ids` are those that its entities are to get. Gives a heap, or raises what the files raised.
function trial.run(loan, setup, is_second_run, ids)
  local run = loan:borrow(setup, setup.hosts[is_second_run and 2 or 1])
  local sim = run.require "sim"
  run.errors = {}
  run.require("scripting.errors").of_trial = run.errors
  run.provenance.earlier_draws, run.provenance.planned_ids = provenance.draws, ids

  engines.check(run, function()
    sim.configure(setup.seed, setup.args)
    run.environment.moonbox.Sim.Persist = deep.copy(provenance.persist)
    run.require("scripting.library").order_next()
    local skipped = setup.bystanders or {}
    for file in next, skipped do
      run.provenance.class_files[file], run.sources.texts[file] = true, sources.texts[file]
    end
    local files = tables.map(setup.classes, function(file) return not skipped[file] and file end)
    run.project.load_classes(table.unpack(files))
    if setup.abridged then run.provenance.abridged[setup.scene] = setup.abridged end
    if setup.is_old then renaming.lend_former_names(run, setup.scene) end
    if setup.scene then sim.run_scene(setup.scene) end
  end)
  for _, module in ipairs(setup.modules) do
    if project.results[module] then engines.check(run, run.project.load, module) end
  end
  return run
end

--- Raises the first error that a hook made in `run`, unless `other` had the same.
function trial.refuse_errors(run, other)
  local known = tables.set(tables.map(other and other.errors or {}, function(report) return report.message end))
  for _, report in ipairs(run.errors) do
    if not known[report.message] then error(errors.adopt(report), 0) end
  end
end

return trial
