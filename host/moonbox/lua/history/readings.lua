-- Keeps and compares the readings of a value that `Why` watches. A small table is watched with all that it holds.
local class = require "scripting.class"
local deep = require "scripting.deep"
local heap = require "state.heap"
local state = require "core.state"

local readings = {}

readings.MOST_ENTRIES = 200 -- since it is compared after each line of a script

local copies = setmetatable({}, { __mode = "k" })

local function is_data(value)
  return type(value) == "table" and not (state.records[value] or class.is_class(value))
end

local function is_own(key)
  return is_data(key) or type(key) == "function"
end

-- Gives what is left of `room`. A key that is a table or a function is another one each time that its tick runs.
local function fit(value, room)
  local meta = debug.getmetatable(value)
  if meta and rawget(meta, "__mode") then return -1 end
  for key, item in next, value do
    room = is_own(key) and -1 or room - 1
    if room >= 0 and is_data(item) then room = fit(item, room) end
    if room < 0 then break end
  end
  return room
end

--- Whether a value is a table that is watched only for being replaced.
function readings.is_opaque(value)
  return is_data(value) and fit(value, readings.MOST_ENTRIES) < 0
end

--- The value as it is now, for `is_still`.
function readings.keep(value)
  if not is_data(value) or readings.is_opaque(value) then return value end
  local copy = deep.copy(value)
  copies[copy] = true
  return copy
end

local function matches(value, copy)
  if rawequal(value, copy) or value ~= value and copy ~= copy then return true end
  if not (is_data(copy) and is_data(value)) then return false end
  for key, item in next, copy do
    if not matches(rawget(value, key), item) then return false end
  end
  for key in next, value do
    if rawget(copy, key) == nil then return false end
  end
  return rawequal(debug.getmetatable(value), debug.getmetatable(copy))
end

function readings.is_still(value, kept)
  if copies[kept] then return matches(value, kept) end
  return deep.equal(value, kept)
end

-- What a tick made when it ran again is not the object that the next keyframe has.
local function compare_twins(a, b)
  if rawequal(a, b) or a ~= a and b ~= b then return true end
  if class.is_class(a) and class.is_class(b) then return a.name == b.name end
  if is_data(a) and is_data(b) then return a, b end
  if type(a) == "function" and type(b) == "function" then return heap.is_same_code(a, b) end
  local record, other = state.records[a], state.records[b]
  return record ~= nil and other ~= nil and not record.id and rawequal(debug.getmetatable(a), debug.getmetatable(b))
end

--- Whether what was kept at the end of some ticks differs from what the next keyframe has.
function readings.differ(ending, later)
  if is_data(ending) and is_data(later) and not (copies[ending] and copies[later]) then return false end
  return deep.difference(ending, later, compare_twins) ~= nil
end

return readings
