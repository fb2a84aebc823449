-- A trial run: some version of a project's files, started in an engine of its own. It cannot touch the live world.
local boot = require "boot"
local errors = require "errors"
local guard = require "guard"
local library = require "library"
local likeness = require "reload.likeness"
local ordered = require "ordered"
local origin = require "origin"
local project = require "project"
local props = require "props"
local side = require "reload.side"
local sources = require "sources"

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

-- An engine with its built-in classes. Those that nobody has edited count as part of it, which spares comparing them.
local function start_engine(functions, built_in, is_edited)
  side.live = side.live or side.new(require)
  local run = side.new(boot { functions = functions, guard = guard, role = require "role" })
  library.claim_strings()
  trial.check(run, function()
    if is_edited then likeness.establish(run, false) end
    run.require("requests").load_classes(table.unpack(built_in))
    if not is_edited then likeness.establish(run, true) end
  end)
  return run
end

local spares = {} -- started ahead of need, on the live host's functions

--- Starts one of the two engines that the next reload will want, since that is most of a small reload's time.
function trial.prepare()
  if spares[2] then return end
  local built_in = {}
  for _, file in ipairs(ordered.keys(origin.class_files)) do
    built_in[#built_in + 1] = not sources.script("@" .. file) and file or nil
  end
  table.insert(spares, start_engine(props.copy(require "functions"), built_in, false))
end

local function engine_for(take, functions)
  if take.edits_built_in then spares = {} end
  local run = table.remove(spares)
  if not run then return start_engine(functions, take.built_in, take.edits_built_in) end
  local borrowed = run.require "functions"
  for name in next, borrowed do borrowed[name] = functions[name] end
  return run
end

--- `take` is { hosts, built_in, edits_built_in, classes, scene, modules, seed, args }.
--- `ids` are those that its entities are to get. Gives a side, or raises what the files raised.
function trial.run(take, is_second_run, ids)
  local run = engine_for(take, take.hosts[is_second_run and 2 or 1])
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
