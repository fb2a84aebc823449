-- The scratch engines that trials run in. Starting one is most of a reload's time, so two are pooled and used again.
local boot = require "boot"
local deep = require "scripting.deep"
local engine_map = require "reload.engine_map"
local errors = require "scripting.errors"
local guard = require "core.guard"
local heap = require "state.heap"
local library = require "scripting.library"
local ordered = require "core.ordered"
local provenance = require "scripting.provenance"
local snapshot = require "state.snapshot"
local sources = require "core.sources"
local tables = require "core.tables"

local engines = {}

local next, type = next, type

local POOL_SIZE = 2
local HAS_CONTENTS = { table = true, ["function"] = true }
local COLLECTING = setmetatable({}, { __close = function() collectgarbage "restart" end })
local LEAVING = setmetatable({}, { __close = library.claim_strings })

local pool = {} -- of bases: the heaps of engines as they were when they had run only the built-in classes

--- Runs an action in a trial's engine, and raises what it raises.
function engines.check(run, action, ...)
  local _ <close> = LEAVING
  run.require("scripting.library").claim_strings()
  guard.restart()
  local its_errors = run.require "scripting.errors"
  local ok, caught = xpcall(action, its_errors.capture, ...)
  guard.restart()
  if not ok then error(errors.adopt(its_errors.report(caught)), 0) end
end

local function set_host(base, functions)
  local its_functions = base.require "functions"
  for name in next, its_functions do its_functions[name] = functions[name] end
end

-- Notes every table and variable of an engine, but for those that it shares with the live one. Its map lists nearly
-- all of them, which spares a look at each function. It `owns` the rest.
local function take_snapshot(base)
  local owns, to_live = {}, base.to_live
  base.owns, base.snapshot = owns, snapshot.take(function(taken)
    local waiting = {}
    local function visit(node)
      if not to_live[node] and not owns[node] and HAS_CONTENTS[type(node)] then
        owns[node], waiting[#waiting + 1] = true, node
      end
    end
    local function add_cell(closure, index)
      local _, value = debug.getupvalue(closure, index)
      taken:add_upvalue(closure, index, value)
      if not to_live[value] then visit(value) end
    end
    for node, live in next, to_live do
      if type(node) == "table" and not rawequal(node, live) then waiting[#waiting + 1] = node end
    end
    base.each_cell(add_cell)
    visit(base.require)
    for _, node in ipairs(waiting) do
      if type(node) == "table" then
        taken:add_table(node)
        visit(debug.getmetatable(node))
        for key, value in next, node do
          if not to_live[value] then visit(value) end
          if type(key) ~= "string" then visit(key) end
        end
      else
        for index in heap.upvalues(node) do
          owns[debug.upvalueid(node, index)] = true
          add_cell(node, index)
        end
      end
    end
  end, "all unlike")
end

-- Built-in classes that nobody has edited count as part of the engine, which saves comparing them.
local function start(functions, built_in, is_edited)
  local _ <close> = COLLECTING
  collectgarbage "stop" -- nearly all that an engine's start allocates is kept
  local given = { functions = deep.copy(functions), ["core.guard"] = guard, ["core.role"] = require "core.role" }
  local base = heap.of(boot(given))
  library.claim_strings()
  engines.check(base, function()
    if is_edited then engine_map.establish(base, false) end
    base.project.load_classes(table.unpack(built_in))
    if not is_edited then engine_map.establish(base, true) end
  end)
  set_host(base, require "functions") -- or the snapshot would keep a trial's host alive, with its physics
  if not is_edited then take_snapshot(base) end
  return base
end

local function reset(base)
  if base.is_used then base.snapshot:restore() end
  base.is_used = false
  return base
end

--- Resets the engines that the next reload will want, and starts one if it lacks one.
function engines.prepare()
  for _, base in ipairs(pool) do reset(base) end
  if pool[POOL_SIZE] then return end
  local files = ordered.keys(provenance.class_files)
  local built_in = tables.map(files, function(file) return not sources.script("@" .. file) and file end)
  table.insert(pool, start(require "functions", built_in, false))
end

local loan = {}
loan.__index = loan

--- Hold it in a to-be-closed variable: what it has borrowed then goes back, whether or not an error is raised.
function engines.loan(runs)
  return setmetatable({ runs = runs or {} }, loan)
end

--- The heap of an engine that has run the built-in classes alone, and calls these host functions.
function loan:borrow(setup, functions)
  if setup.edits_built_in then pool = {} end
  local base = reset(table.remove(pool) or start(functions, setup.built_in, setup.edits_built_in))
  set_host(base, functions)
  table.insert(self.runs, engine_map.over(base))
  return self.runs[#self.runs]
end

--- Another loan, which takes over this one's engines.
function loan:transfer()
  local runs = self.runs
  self.runs = {}
  return engines.loan(runs)
end

-- What has no live counterpart is adopted whole, even from among the engine's own.
local function was_adopted_from(run)
  local owns = run.base.owns
  for node, live in next, run.to_live do
    if rawequal(node, live) and (owns[node] or type(node) == "thread") then return true end
  end
  for id, cell in next, run.cells do
    if owns[id] and run.to_live[cell] == cell then return true end
  end
  return false
end

--- Resetting waits until the edit has been seen, unless the engine may hold much memory: entities, or a failure's.
function loan:give_back(failure)
  while self.runs[1] do
    local run = table.remove(self.runs)
    if not pool[POOL_SIZE] and run.base.snapshot and not was_adopted_from(run) then
      run.base.is_used = true
      table.insert(pool, (failure or run.state.entities[1]) and reset(run.base) or run.base)
    end
  end
end
loan.__close = loan.give_back

return engines
