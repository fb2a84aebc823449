-- Takes values of the new trial run into the live engine. Whatever has a live counterpart becomes that; the rest is
-- moved over as it is, with everything in it that points into the trial pointed at the live world.
local class = require "scripting.class"
local heap = require "state.heap"
local state = require "core.state"

local adoption = {}
adoption.__index = adoption

--- `records` will list the records that were moved over, and `was_started` is true for those that were at work.
function adoption.new(run)
  return setmetatable({ run = run, waiting = {}, records = {}, was_started = {} }, adoption)
end

--- The live value for one of the trial's. What is inside it is right only after `finish`.
function adoption:adopt(value)
  local run = self.run
  if run.to_live[value] ~= nil then return run.to_live[value] end
  local kind = run:kind(value)
  if not kind or value == heap.METATABLE then return value end
  run.to_live[value] = value
  table.insert(self.waiting, { value, kind })
  if kind == "object" then
    state.records[value] = self:adopt(run.records[value])
  elseif kind == "record" then
    table.insert(self.records, value)
  elseif kind == "class" then
    class.parts[value] = self:adopt(run.parts[value])
  elseif kind == "thread" then
    self:adopt(run.require("scripting.library").bodies[value])
  end
  return value
end

local function drop_derived(self, record)
  local derived = record.family.derived
  self.was_started[record] = record._started
  for key in next, record do
    if derived[key] then record[key] = nil end
  end
end

-- A variable that the live world has is shared with it, not copied.
local function join_cells(self, closure)
  local run = self.run
  for index, value in heap.upvalues(closure) do
    local cell = run:cell(closure, index)
    if not run.to_live[cell] then
      run.to_live[cell] = cell
      debug.setupvalue(cell.read, 1, self:adopt(value))
    end
    debug.upvaluejoin(closure, index, run.to_live[cell].read, 1)
  end
end

function adoption:finish()
  local function adopt(child) return self:adopt(child) end
  for _, entry in ipairs(self.waiting) do
    local node, kind = entry[1], entry[2]
    if kind == "record" then drop_derived(self, node) end
    if kind == "function" then join_cells(self, node) else heap.follow(node, adopt) end
  end
  self.waiting = {}
end

return adoption
