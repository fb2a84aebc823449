-- What history winds back: the world, and with it the engine's own indexes, so that a tick can run again at once.
local class = require "scripting.class"
local documents = require "tilemap.documents"
local environment = require "scripting.environment"
local grids = require "query.grids"
local kernel = require "core.kernel"
local library = require "scripting.library"
local modules = require "modules"
local project = require "scripting.project"
local provenance = require "scripting.provenance"
local records = require "entities.records"
local snapshot = require "state.snapshot"
local sources = require "core.sources"
local state = require "core.state"
local tables = require "core.tables"

require "force_fields.pushing" -- what it registers as it loads must be in every keyframe

local scope = {}

--- A node has the highest rank that it is reached with. Only typed globals lead to one that is TYPED. A change to one
--- of the WORLD is a change to the world, which a change to the ENGINE's is not. One that is OUTSIDE is never touched.
local TYPED, ENGINE, WORLD, OUTSIDE = 1, 2, 3, math.huge
scope.TYPED, scope.ENGINE, scope.WORLD, scope.OUTSIDE = TYPED, ENGINE, WORLD, OUTSIDE

local INSIDE = tables.set [[core scripting entities physics render gameplay query force_fields tilemap
  editor.grab net.players net.shared_fields]]
local EXCEPT = tables.set [[core.fault core.guard core.host core.kernel core.profiler core.role render.overlay
  render.sprites render.sheets tilemap.documents tilemap.drawing]]

local is_inside = tables.memo(function(name) return not EXCEPT[name] and (INSIDE[name] or INSIDE[name:match("^[^.]*")])
  or false end)

-- These make thousands of closures, and none changes a variable. Only their own functions are looked into.
local FACTORIES = tables.set "entities.property scripting.validators physics.joint_settings"
local own_functions = tables.memo(function(name)
  local found = {}
  for _, value in next, modules[name] do found[value] = true end
  return found
end)

local by_object, globals, arrays = state.records, environment.globals, kernel.arrays
local UNKEPT = tables.copy(state.KEYS.derived, tables.copy(state.KEYS.outside, { KEYS = true }))

local NEVER_WOUND_BACK = {
  by_object, sources.versions, library.bodies, grids.titles_of, arrays.EVENTS, arrays.RESULTS, modules, _ENV,
}
local PICTURES = tables.set { records.families.sprite, records.families.sheet } -- which are their files'

--- Lua's arrays that the kernel writes to, which may never shrink.
scope.MOTION = tables.set { arrays.ANGLE, arrays.X, arrays.Y, arrays.VX, arrays.VY, arrays.SPIN } -- by slot
scope.SHARED = tables.copy(scope.MOTION, tables.set { arrays.PUSHES, arrays.MOVED })

--- Calls `visit(node, rank)` for each root, and for what is outside.
function scope.roots(visit)
  for _, node in ipairs(NEVER_WOUND_BACK) do visit(node, OUTSIDE) end
  for key in next, state.KEYS.outside do
    if key ~= "input" then visit(state[key], OUTSIDE) end
  end
  for name, module in next, modules do
    if not is_inside[name] then visit(module, OUTSIDE) end
  end
  for _, node in ipairs { state, globals, environment.moonbox, project.results } do visit(node, WORLD) end
  for array in next, scope.SHARED do visit(array, array == arrays.MOVED and ENGINE or WORLD) end
  for name, module in next, modules do
    if is_inside[name] then visit(module, ENGINE) end
  end
end

--- Calls `visit(node, OUTSIDE)` for tables that never change, of which there are enough to be worth leaving out.
function scope.constants(visit)
  for _, own in next, class.parts do
    for _, spec in next, own.settings do visit(spec, OUTSIDE) end
  end
  for _, births in next, provenance.births do
    for _, birth in ipairs(births) do visit(birth, OUTSIDE) end
  end
end

--- The rank of a closure's upvalues; nil for one of C, or of a module that is outside.
function scope.of_upvalues(closure, rank)
  local defined = debug.getinfo(closure, "S")
  local module = defined.source:match("^=engine%.(.*)")
  if defined.what == "C" or module and not is_inside[module] then return nil end
  if FACTORIES[module] and not own_functions[module][closure] then return nil end
  return sources.is_engine(defined) and ENGINE or rank
end

--- A table's own rank, if it has one whoever reaches it. Then the set of its keys that lead lower, and to what rank.
function scope.of_table(node, meta)
  if not meta then return nil, rawequal(node, state) and UNKEPT, ENGINE end
  if rawequal(by_object[rawget(node, "object")], node) then
    return PICTURES[meta] and OUTSIDE or WORLD, meta.derived, ENGINE
  end
  if by_object[node] then return WORLD end
  if rawequal(node, globals) then return WORLD, environment.typed, TYPED end
  return (rawequal(meta, snapshot) or rawequal(meta, documents.MAP)) and OUTSIDE or nil
end

--- What belongs to a table of the world, though it is held elsewhere: an object's record, a class's members.
function scope.companions(node)
  local own = class.parts[node]
  if own then return own.members, own.statics end
  return by_object[node]
end

local MOTION = tables.set "x y angle vx vy spin"

--- Whether two copies of a node of the world differ in more than caches. With no `old`, the node is new.
function scope.is_change(node, old, new)
  if not old then return new._started ~= nil end
  local _, ignored = scope.of_table(node, type(node) == "table" and debug.getmetatable(node))
  local is_copy = ignored and new._row -- see motion.lua
  if ignored and new._row == false then return true end
  for _, copy in ipairs { old, new } do
    for key in next, copy do
      local a, b = old[key], new[key]
      local is_same = rawequal(a, b) or type(a) == "number" and a ~= a and b ~= b
      if not (is_same or ignored and ignored[key] or is_copy and MOTION[key]) then return true end
    end
  end
  return false
end

return scope
