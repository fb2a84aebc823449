-- Takes values of the new trial run into the live engine. Whatever has a live counterpart becomes that; the rest is
-- moved over as it is, with everything in it that points into the trial pointed at the live world.
local class = require "scripting.class"
local records = require "entities.records"
local side = require "reload.side"
local state = require "core.state"

local adoption = {}
adoption.__index = adoption

function adoption.new(run)
  return setmetatable({ run = run, waiting = {}, records = {}, classes = {} }, adoption)
end

local function keep(self, node, kind)
  self.run.to_live[node] = node
  table.insert(self.waiting, { node, kind })
end

--- The live value for one of the trial's. What is inside it is right only after `finish`.
function adoption:take(value)
  local run = self.run
  if run.to_live[value] ~= nil then return run.to_live[value] end
  local kind = run:kind(value)
  if not kind or value == side.METATABLE then return value end
  keep(self, value, kind)
  if kind == "object" then
    state.records[value] = self:take(run.records[value])
  elseif kind == "record" then
    table.insert(self.records, value)
  elseif kind == "class" then
    class.parts[value] = self:take(run.parts[value])
    table.insert(self.classes, value)
  end
  return value
end

local function redirect_table(self, node, kind)
  local entries = {}
  for key, value in next, node do entries[key] = value end
  for key in next, entries do rawset(node, key, nil) end
  for key, value in next, entries do
    if not (kind == "record" and records.is_cache(key)) then rawset(node, self:take(key), self:take(value)) end
  end
  if kind == "record" then node._was_started = entries._started end
  debug.setmetatable(node, self:take(debug.getmetatable(node)))
end

local function redirect_function(self, closure)
  local run = self.run
  for index = 1, debug.getinfo(closure, "u").nups do
    local cell = run:cell(closure, index)
    if not run.to_live[cell] then
      run.to_live[cell] = cell
      debug.setupvalue(cell.read, 1, self:take(cell.read()))
    end
    debug.upvaluejoin(closure, index, run.to_live[cell].read, 1)
  end
end

local function redirect_thread(self, thread)
  self:take(self.run.require("scripting.library").bodies[thread])
  for level = 0, math.huge do
    local frame = debug.getinfo(thread, level, "f")
    if not frame then break end
    self:take(frame.func)
    for index = 1, math.huge do
      local name, value = debug.getlocal(thread, level, index)
      if not name then break end
      debug.setlocal(thread, level, index, self:take(value))
    end
  end
end

local REDIRECT = { ["function"] = redirect_function, thread = redirect_thread }

function adoption:finish()
  for _, entry in ipairs(self.waiting) do
    (REDIRECT[entry[2]] or redirect_table)(self, entry[1], entry[2])
  end
  self.waiting = {}
end

return adoption
