-- One engine's heap as a graph. A reload looks at three: the old files' trial run, the new files', and the live one.
-- Its nodes are tables, functions and cells: the variables that closures share.
local environment = require "environment"

local side = {}
side.__index = side

local CELL = {}
local METATABLE = {} -- the key of the edge from a table to its metatable
side.METATABLE = METATABLE

--- The keys of a record whose values are a script's own, with an identity. Its other tables are just values.
side.SCRIPT_KEYS = { given = true, arguments = true, listener = true, system = true, callback = true }
side.SECTIONS = { "members", "statics", "accessors", "settings", "engine" }

local NONE = {}

local function new(engine)
  return setmetatable({
    require = engine,
    parts = engine("class").parts,
    records = engine("state").records,
    cells = {}, -- by debug.upvalueid
    fixed = {}, -- the engine's own nodes, which no file can change
    to_live = {},
  }, side)
end

function side.of_live()
  return new(require)
end

--- The cell of a function's upvalue. `cell.read()` gives its value, and keeps it alive.
function side:cell(closure, index)
  local id = debug.upvalueid(closure, index)
  if not self.cells[id] then
    local value = nil
    local cell = setmetatable({ read = function() return value end }, CELL)
    cell.name, cell.source = debug.getupvalue(closure, index), debug.getinfo(closure, "S").source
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
  local kind, edges = self:kind(node), {}
  if self.fixed[node] or kind == "thread" then return NONE end
  if kind == "cell" then return { node.read() } end
  if kind == "function" then return upvalues(self, node) end
  if kind == "class" then
    for _, section in ipairs(side.SECTIONS) do edges[section] = self.parts[node][section] end
  elseif kind == "record" then
    for key in next, side.SCRIPT_KEYS do edges[key] = rawget(node, key) end
  elseif kind == "table" and debug.getmetatable(node) and node ~= self:globals() and node ~= self:built_in() then
    for key, value in next, node do edges[key] = value end
    edges[METATABLE] = debug.getmetatable(node)
  else
    return node
  end
  return edges
end

function side:globals()
  return self.require("environment").globals
end

function side:built_in()
  return self.require("environment").built_in
end

local function is_same_code(a, b)
  if type(b) ~= "function" then return false end
  local first, second = debug.getinfo(a, "S"), debug.getinfo(b, "S")
  return first.source == second.source and first.linedefined == second.linedefined
end

-- An engine that has only just booted has nothing that the live one lacks, so the two can be walked side by side.
local function link(self, node, live)
  local kind = self:kind(node)
  if not kind or self.to_live[node] or type(node) ~= type(live) then return end
  if kind == "function" and not is_same_code(node, live) then return end
  self.to_live[node], self.fixed[node] = live, kind ~= "record" and kind ~= "object" or nil
  if rawequal(node, live) then return end

  if kind == "function" then
    for index = 1, debug.getinfo(node, "u").nups do
      local cell, live_cell = self:cell(node, index), side.live:cell(live, index)
      self.to_live[cell], self.fixed[cell] = live_cell, true
      link(self, cell.read(), live_cell.read())
    end
  elseif kind ~= "thread" then
    -- Scripts may have changed the live globals, so those are matched with what they were at first.
    local counterpart = environment.pristine[live] or live
    for key, value in next, node do link(self, value, rawget(counterpart, key)) end
    link(self, debug.getmetatable(node), debug.getmetatable(live))
  end
end

local function unfix(self, node)
  if self:kind(node) == "table" then self.fixed[node] = nil end
end

--- Call as soon as a trial's engine has booted.
function side.of_trial(engine)
  local self = new(engine)
  link(self, engine "modules", require "modules")
  for offered in next, engine("environment").pristine do unfix(self, offered) end
  for _, setting in next, engine("state").settings do unfix(self, setting) end
  unfix(self, engine("state").settings)
  unfix(self, engine("project").results)
  unfix(self, engine("classes").by_name)
  return self
end

--- Where the files' work is to be found, apart from classes and records, in an order that is the same in every engine.
function side:roots()
  local its = self.require
  return {
    self:globals(), self:built_in(), its("environment").moonbox, its("project").results, its("classes").by_name,
    its("state").settings,
  }
end

return side
