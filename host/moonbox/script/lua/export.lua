-- Writes Lua values as the tagged bytes that script/values.py reads.
local class = require "class"
local fault = require "fault"
local mass = require "mass"
local mirror = require "mirror"
local ordered = require "ordered"
local records = require "records"
local state = require "state"

local export = {}

local DEEPEST = 150 -- tables within tables
local pack = string.pack

local write

local function write_entity(out, record)
  mirror.current(record)
  out[#out + 1] = "e"
  local weight = record.shapes and mass.of(record)
  local row = {
    record.id, record.class.name, record.name or nil, record.x, record.y, record.angle, record.vx, record.vy, weight,
    record.world,
  }
  for column = 1, 10 do write(out, row[column]) end
end

local function is_list(subject, keys)
  return #keys == rawlen(subject) and (#keys == 0 or keys[1] == 1 and keys[#keys] == #keys)
end

local function write_table(out, subject, depth)
  if depth > DEEPEST then fault.raise("The result has tables more than %d deep. Ask for a part of it.", DEEPEST) end
  out.places[subject], out.count = out.count, out.count + 1
  local meta = debug.getmetatable(subject)
  if meta and rawget(meta, "__pairs") then
    local shown = {}
    for key, value in pairs(subject) do shown[key] = value end
    subject = shown
  end
  local keys = ordered.keys(subject)
  local listed = is_list(subject, keys)
  out[#out + 1] = pack("c1j", listed and "l" or "m", #keys)
  for _, key in ipairs(keys) do
    if not listed then write(out, type(key) == "table" and tostring(key) or key) end
    write(out, rawget(subject, key), depth + 1)
  end
end

function write(out, value, depth)
  local kind = type(value)
  if value == nil or kind == "boolean" then
    out[#out + 1] = value == nil and "n" or value and "t" or "f"
  elseif kind == "number" then
    out[#out + 1] = math.type(value) == "integer" and pack("c1j", "i", value) or pack("c1d", "d", value)
  elseif kind == "string" then
    out[#out + 1] = pack("c1s8", "s", value)
  elseif records.find(records.ENTITY, value) then
    write_entity(out, state.records[value])
  elseif kind ~= "table" or state.records[value] or class.is_class(value) then
    out[#out + 1] = pack("c1s8", "o", kind == "table" and tostring(value) or kind)
  elseif out.places[value] then
    out[#out + 1] = pack("c1j", "r", out.places[value])
  else
    write_table(out, value, depth)
  end
end

--- `values` is a table.pack.
function export.values(values)
  local out = { places = {}, count = 0 }
  for index = 1, values.n do write(out, values[index], 1) end
  return table.concat(out)
end

return export
