-- The engines that trials run in. Two are kept from one reload to the next, since starting them is most of its time.
local boot = require "boot"
local deep = require "scripting.deep"
local errors = require "scripting.errors"
local guard = require "core.guard"
local library = require "scripting.library"
local likeness = require "reload.likeness"
local ordered = require "core.ordered"
local provenance = require "scripting.provenance"
local rewinding = require "reload.rewinding"
local side = require "reload.side"
local sources = require "core.sources"

local engines = {}

local KEPT = 2
local LEAVING = setmetatable({}, { __close = library.claim_strings })

local spares = {}

--- Runs an action in a trial's engine, and raises what it raises.
function engines.check(run, action, ...)
  local engine = run.require
  local _ <close> = LEAVING
  engine("scripting.library").claim_strings()
  guard.restart()
  local its_errors = engine "scripting.errors"
  local ok, caught = xpcall(action, its_errors.capture, ...)
  guard.restart()
  if not ok then error(errors.adopt(its_errors.report(caught)), 0) end
end

-- An engine with its built-in classes. Those that nobody has edited count as part of it, which spares comparing them.
local function start(functions, built_in, is_edited)
  side.live = side.live or side.new(require)
  local bare = side.new(boot { functions = functions, ["core.guard"] = guard, ["core.role"] = require "core.role" })
  library.claim_strings()
  engines.check(bare, function()
    if is_edited then likeness.establish(bare, false) end
    bare.require("scripting.project").load_classes(table.unpack(built_in))
    if not is_edited then likeness.establish(bare, true) end
  end)
  bare.noted = not is_edited and rewinding.note(bare.require, bare.to_live)
  return bare
end

local function rewound(bare)
  if bare.is_used then rewinding.rewind(bare.noted) end
  bare.is_used = false
  return bare
end

--- Rewinds the engines that the next reload will want, and starts one if it lacks one.
function engines.prepare()
  for _, bare in ipairs(spares) do rewound(bare) end
  if spares[KEPT] then return end
  local built_in = {}
  for _, file in ipairs(ordered.keys(provenance.class_files)) do
    built_in[#built_in + 1] = not sources.script("@" .. file) and file or nil
  end
  table.insert(spares, start(deep.copy(require "functions"), built_in, false))
end

--- A side whose engine has run the built-in classes alone, and calls these host functions.
function engines.borrow(take, functions)
  side.live = side.live or side.new(require)
  if take.edits_built_in then spares = {} end
  local bare = rewound(table.remove(spares) or start(functions, take.built_in, take.edits_built_in))
  local borrowed = bare.require "functions"
  for name in next, borrowed do borrowed[name] = functions[name] end
  return side.over(bare)
end

-- What has no live counterpart is moved over whole, even from among the engine's own.
local function gave_itself_away(run)
  local owns = run.bare.noted.owns
  for node, live in next, run.to_live do
    if rawequal(node, live) and (owns[node] or type(node) == "thread") then return true end
  end
  for id, cell in next, run.cells do
    if owns[id] and run.to_live[cell] == cell then return true end
  end
  return false
end

--- Call when nothing more is wanted of a run. Unless it holds entities, rewinding waits until the edit has been seen.
function engines.give_back(run)
  if spares[KEPT] or not run.bare.noted or gave_itself_away(run) then return end
  run.bare.is_used = true
  if run.require("core.state").entities[1] then rewound(run.bare) end
  table.insert(spares, run.bare)
end

return engines
