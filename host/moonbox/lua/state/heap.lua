-- The Lua heap as a graph. Snapshots, saves, reloads and `moonbox check` all find their way through it here.
--
-- The nodes are tables, functions and coroutines. A table leads to its keys, its values and its metatable, a function
-- to its upvalues, and a coroutine to its frames' functions and locals. `follow` gives those edges and `walk` traverses
-- them. `heap.of` is a coarser view of one engine's heap, in which an edge has the same label in every engine.
local class = require "scripting.class"
local library = require "scripting.library"
local records = require "entities.records"
local sources = require "core.sources"
local tables = require "core.tables"

local heap = {}
heap.__index = heap

local next, type, rawget, rawset = next, type, rawget, rawset
local get_metatable, get_upvalue = debug.getmetatable, debug.getupvalue

local IS_NODE = { table = true, ["function"] = true, thread = true }
local NONE, CELL = {}, {}
local METATABLE = {} -- the label of the edge from a table to its metatable
heap.METATABLE = METATABLE

local function next_upvalue(closure, index)
  local name, value = get_upvalue(closure, index + 1)
  if name then return index + 1, value, name end
end

--- Iterates over a function's upvalues: index, value, name.
function heap.upvalues(closure)
  return next_upvalue, closure, 0
end

local function follow_table(node, visit, omitted)
  local new_keys
  for key, value in next, node do
    local successor = IS_NODE[type(value)] and not (omitted and omitted[key]) and visit(value, key)
    if successor then rawset(node, key, successor) end
    successor = not omitted and IS_NODE[type(key)] and visit(key)
    if successor then
      new_keys = new_keys or {}
      new_keys[key] = successor
    end
  end
  for key, successor in next, new_keys or NONE do
    local value = rawget(node, key)
    rawset(node, key, nil)
    rawset(node, successor, value)
  end
  local meta = get_metatable(node)
  local successor = meta and visit(meta, METATABLE)
  if successor then debug.setmetatable(node, successor) end
end

local function follow_function(closure, visit)
  for index, value in next_upvalue, closure, 0 do
    local successor = IS_NODE[type(value)] and visit(value, index)
    if successor then debug.setupvalue(closure, index, successor) end
  end
end

local function follow_thread(thread, visit)
  if library.bodies[thread] then visit(library.bodies[thread]) end
  for level = 0, math.huge do
    local frame = debug.getinfo(thread, level, "f")
    if not frame then break end
    visit(frame.func)
    for index = 1, math.huge do
      local name, value = debug.getlocal(thread, level, index)
      if not name then break end
      local successor = IS_NODE[type(value)] and visit(value)
      if successor then debug.setlocal(thread, level, index, successor) end
    end
  end
end

local FOLLOW = { table = follow_table, ["function"] = follow_function, thread = follow_thread }

--- Calls `visit(child, label)` for each edge of a node. The label is a key, an upvalue's index, METATABLE or nil.
--- If `visit` gives a node, the edge leads there from now on. For a record, `omitted` is a set of keys to pass over.
function heap.follow(node, visit, omitted)
  FOLLOW[type(node)](node, visit, omitted)
end

--- What a table or function has under a label of `follow`'s.
function heap.child(node, label)
  if type(node) == "function" then return (select(2, get_upvalue(node, label))) end
  if rawequal(label, METATABLE) then return get_metatable(node) end
  return rawget(node, label)
end

--- Calls `expand(node, visit)` once for each root, and for each node that it passes to `visit`, breadth first.
--- Gives the nodes in that order, and as a set. Depth costs no stack.
function heap.walk(roots, expand)
  local nodes, seen, count = {}, {}, 0
  local function visit(value)
    if not seen[value] and IS_NODE[type(value)] then
      count = count + 1
      seen[value], nodes[count] = true, value
    end
  end
  for _, root in ipairs(roots) do visit(root) end
  for _, node in ipairs(nodes) do expand(node, visit) end
  return nodes, seen
end

-- debug.getinfo costs more than the rest of a visit.
local engine_functions = tables.memo(function(callee) return sources.is_engine(debug.getinfo(callee, "S")) end, "k")

--- Whether a node is a function of C, the engine or a built-in class. Its upvalues hold nothing of a script's.
function heap.is_engine(node)
  return type(node) == "function" and engine_functions[node]
end

--- Whether two Lua functions were compiled from the same line of the same file.
function heap.is_same_code(a, b)
  local first, second = debug.getinfo(a, "S"), debug.getinfo(b, "S")
  return first.what ~= "C" and first.source == second.source and first.linedefined == second.linedefined
end

local MOST_FIELDS = 32
local IS_CODE = { ["function"] = true, thread = true }

--- Whether a table is surely just data, down to a small `depth`. A large table is not looked through, and so is not.
function heap.is_data(node, depth)
  local room = MOST_FIELDS
  for key, value in next, node do
    local key_type, value_type = type(key), type(value)
    room = room - 1
    if room < 0 or IS_CODE[value_type] or key_type ~= "string" and key_type ~= "number" then return false end
    if value_type == "table" and (depth == 0 or get_metatable(value) or not heap.is_data(value, depth - 1)) then
      return false
    end
  end
  return true
end

--- The heap of the engine that has this `require`. It has cells for nodes too: the variables that closures share.
function heap.of(engine)
  return setmetatable({
    require = engine,
    environment = engine "scripting.environment",
    project = engine "scripting.project",
    provenance = engine "scripting.provenance",
    sources = engine "core.sources",
    state = engine "core.state",
    parts = engine("scripting.class").parts,
    records = engine("core.state").records,
    cells = {}, -- by debug.upvalueid
    fixed = {}, -- nodes that no file can change, whose edges are left out
  }, heap)
end

--- The cell of a function's upvalue. `cell.read()` gives its value, and keeps it alive.
function heap:cell(closure, index)
  local id = debug.upvalueid(closure, index)
  if not self.cells[id] then
    local value = nil
    local name, source = get_upvalue(closure, index), debug.getinfo(closure, "S").source
    local cell = setmetatable({ name = name, source = source, read = function() return value end }, CELL)
    debug.upvaluejoin(cell.read, 1, closure, index)
    self.cells[id] = cell
  end
  return self.cells[id]
end

--- "cell", "function", "table", "class", "record", "object" or "thread"; nil for a value that is the same everywhere.
function heap:kind(node)
  local lua_type = type(node)
  if lua_type == "function" then return debug.getinfo(node, "S").what ~= "C" and "function" or nil end
  if lua_type ~= "table" then return lua_type == "thread" and "thread" or nil end
  if self.records[node] then return "object" end
  if self.parts[node] then return "class" end
  if get_metatable(node) == CELL then return "cell" end
  return self.records[rawget(node, "object")] == node and "record" or "table"
end

--- What scripts have put in a node, by label: a function's cells by name, a class's sections, a table's contents.
--- The result is not to be changed.
function heap:edges(node)
  local kind = not self.fixed[node] and self:kind(node)
  if not kind or kind == "thread" then return NONE end
  if kind == "cell" then return { node.read() } end
  local edges, environment = {}, self.environment
  if kind == "function" then
    for index, _, name in heap.upvalues(node) do edges[name] = name ~= "_ENV" and self:cell(node, index) or nil end
  elseif kind == "class" then
    for _, section in ipairs(class.SECTIONS) do edges[section] = self.parts[node][section] end
  elseif kind == "record" then
    for key in next, records.SCRIPT_KEYS do edges[key] = rawget(node, key) end
  elseif kind == "table" and get_metatable(node) and node ~= environment.globals and node ~= environment.built_in then
    for key, value in next, node do edges[key] = value end
    edges[METATABLE] = get_metatable(node)
  else
    return node
  end
  return edges
end

--- Where the files' work is to be found, apart from classes and records, in an order that is the same in every engine.
function heap:roots()
  local environment, by_name = self.environment, self.require("scripting.classes").by_name
  return {
    environment.globals, environment.built_in, environment.moonbox, self.project.results, by_name, self.state.settings,
    self.require("scripting.string_metatable").own,
  }
end

heap.live = heap.of(require)

return heap
