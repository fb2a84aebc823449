-- One engine's heap as a graph. A reload looks at three: the old files' trial run, the new files', and the live one.
-- Its nodes are tables, functions and cells: the variables that closures share.
local class = require "scripting.class"
local records = require "entities.records"

local side = {}
side.__index = side

local CELL = {}
local METATABLE = {} -- the key of the edge from a table to its metatable
side.METATABLE = METATABLE

local NONE = {}

--- `engine` is its `require`.
function side.new(engine)
  return setmetatable({
    require = engine,
    parts = engine("scripting.class").parts,
    records = engine("core.state").records,
    cells = {}, -- by debug.upvalueid
    fixed = {}, -- the engine's own nodes, which no file can change
    to_live = {},
    globals = engine("scripting.environment").globals,
    built_in = engine("scripting.environment").built_in,
  }, side)
end

--- A new, empty table that reads as `under` does. Iterating gives only what has been added to it.
function side.layer(under)
  return setmetatable({}, { __index = under })
end

--- A side for one run in an engine, which leaves what is known of the `bare` engine as it is.
function side.over(bare)
  local run = side.new(bare.require)
  run.bare = bare
  run.cells, run.fixed, run.to_live = side.layer(bare.cells), side.layer(bare.fixed), side.layer(bare.to_live)
  return run
end

--- The cell of a function's upvalue. `cell.read()` gives its value, and keeps it alive.
function side:cell(closure, index)
  local id = debug.upvalueid(closure, index)
  if not self.cells[id] then
    local value = nil
    local name, source = debug.getupvalue(closure, index), debug.getinfo(closure, "S").source
    local cell = setmetatable({ name = name, source = source, read = function() return value end }, CELL)
    debug.upvaluejoin(cell.read, 1, closure, index)
    self.cells[id] = cell
  end
  return self.cells[id]
end

--- "cell", "function", "table", "class", "record", "object" or "thread"; nil for a value that is the same everywhere.
function side:kind(node)
  local lua_type = type(node)
  if lua_type == "function" then return debug.getinfo(node, "S").what ~= "C" and "function" or nil end
  if lua_type ~= "table" then return lua_type == "thread" and "thread" or nil end
  if self.records[node] then return "object" end
  if self.parts[node] then return "class" end
  if debug.getmetatable(node) == CELL then return "cell" end
  return self.records[rawget(node, "object")] == node and "record" or "table"
end

local function upvalues(self, closure)
  local cells = {}
  for index = 1, debug.getinfo(closure, "u").nups do
    local cell = self:cell(closure, index)
    if cell.name ~= "_ENV" then cells[cell.name] = cell end
  end
  return cells
end

--- What a node holds, by key. The result is not to be changed.
function side:edges(node)
  local kind = not self.fixed[node] and self:kind(node)
  if not kind or kind == "thread" then return NONE end
  local edges = {}
  if kind == "cell" then return { node.read() } end
  if kind == "function" then return upvalues(self, node) end
  if kind == "class" then
    for _, section in ipairs(class.SECTIONS) do edges[section] = self.parts[node][section] end
  elseif kind == "record" then
    for key in next, records.SCRIPT_KEYS do edges[key] = rawget(node, key) end
  elseif kind == "table" and debug.getmetatable(node) and node ~= self.globals and node ~= self.built_in then
    for key, value in next, node do edges[key] = value end
    edges[METATABLE] = debug.getmetatable(node)
  else
    return node
  end
  return edges
end

--- Where the files' work is to be found, apart from classes and records, in an order that is the same in every engine.
function side:roots()
  local its = self.require
  return {
    self.globals, self.built_in, its("scripting.environment").moonbox, its("scripting.project").results, its("scripting.classes").by_name,
    its("core.state").settings,
  }
end

return side
