-- Reads the values that bridge/values.py writes: export.lua's tags, but an entity is its id and its class's name.
local fault = require "core.fault"
local state = require "core.state"

local import = {}

local unpack = string.unpack

--- The record that one of Python's handles stands for, or nil. After a load, its id may be another class's.
function import.find(id, class_name)
  local record = state.by_id[id]
  return record and record.class.name == class_name and record or nil
end

local READERS = {} -- by tag; each gives a value, and where the next one starts

local function read(bytes, at)
  return READERS[bytes:sub(at, at)](bytes, at + 1)
end

function READERS.n(_, at) return nil, at end
function READERS.t(_, at) return true, at end
function READERS.f(_, at) return false, at end
function READERS.i(bytes, at) return unpack("j", bytes, at) end
function READERS.d(bytes, at) return unpack("d", bytes, at) end
function READERS.s(bytes, at) return unpack("s8", bytes, at) end

function READERS.e(bytes, at)
  local id, class_name, after = unpack("js8", bytes, at)
  local record = import.find(id, class_name)
  if not record then fault.raise("%s #%d has been removed. Check its handle's IsValid() first.", class_name, id) end
  return record.object, after
end

function READERS.l(bytes, start)
  local list, count, at = {}, unpack("j", bytes, start)
  for index = 1, count do list[index], at = read(bytes, at) end
  return list, at
end

function READERS.m(bytes, start)
  local map, count, at = {}, unpack("j", bytes, start)
  for _ = 1, count do
    local key, after = read(bytes, at)
    map[key], at = read(bytes, after)
  end
  return map, at
end

--- All the values in some bytes.
function import.these(bytes)
  local values, count, at = {}, 0, 1
  while at <= #bytes do
    count = count + 1
    values[count], at = read(bytes, at)
  end
  return table.unpack(values, 1, count)
end

return import
