-- Writes Lua values as the tagged bytes that bridge/values.py reads, and answers Python's queries with them.
local class = require "scripting.class"
local columns = require "query.columns"
local expressions = require "query.expressions"
local fault = require "core.fault"
local grids = require "query.grids"
local import = require "query.import"
local ordered = require "core.ordered"
local query = require "query.query"
local records = require "entities.records"
local state = require "core.state"
local tables = require "core.tables"

local export = {}

local DEEPEST = 150 -- tables within tables
local MOST_PAIRS = 1000000
local NAN = 0 / 0
local pack = string.pack

local write

local function write_entity(out, record)
  out[#out + 1] = "e"
  for _, column in ipairs(columns.ROW) do write(out, (columns.read[column](record))) end
end

local function need_shallow(depth)
  if depth > DEEPEST then fault.raise("The result has tables more than %d deep. Ask for a part of it.", DEEPEST) end
end

local function write_grid(out, grid, depth)
  need_shallow(depth)
  out[#out + 1] = pack("c1jj", "g", #grid.titles, grid.count)
  for _, title in ipairs(grid.titles) do write(out, title) end
  for index = 1, grid.count do
    for _, values in ipairs(grid.values) do write(out, values[index], depth + 1) end
  end
end

local function write_table(out, subject, depth)
  need_shallow(depth)
  out.places[subject], out.count = out.count, out.count + 1
  local meta = debug.getmetatable(subject)
  local is_endless
  if meta and rawget(meta, "__pairs") then subject, is_endless = ordered.through_pairs(subject, MOST_PAIRS) end
  if is_endless then fault.raise("The result has a __pairs that does not end. Ask for a part of it.") end
  local keys, listed = ordered.keys(subject), tables.is_list(subject)
  out[#out + 1] = pack("c1j", listed and "l" or "m", #keys)
  for _, key in ipairs(keys) do
    if not listed then write(out, type(key) == "table" and tostring(key) or key) end
    write(out, rawget(subject, key), depth + 1)
  end
end

function write(out, value, depth)
  local lua_type = type(value)
  if value == nil or lua_type == "boolean" then
    out[#out + 1] = value == nil and "n" or value and "t" or "f"
  elseif lua_type == "number" then
    out[#out + 1] = math.type(value) == "integer" and pack("c1j", "i", value) or pack("c1d", "d", value)
  elseif lua_type == "string" then
    out[#out + 1] = pack("c1s8", "s", value)
  elseif records.find(records.ENTITY, value) then
    write_entity(out, state.records[value])
  elseif query.is_query(value) then
    write_grid(out, grids.of_query(value), depth)
  elseif lua_type ~= "table" or state.records[value] or class.is_class(value) then
    out[#out + 1] = pack("c1s8", "o", lua_type == "table" and tostring(value) or lua_type)
  elseif out.places[value] then
    out[#out + 1] = pack("c1j", "r", out.places[value])
  else
    write_table(out, value, depth)
  end
end

--- The bytes for some values.
function export.these(...)
  local values, out = table.pack(...), { places = {}, count = 0 }
  for index = 1, values.n do write(out, values[index], 1) end
  return table.concat(out)
end

--- A grid, which the host reads as a list of its titles and a list of its rows.
function export.grid(grid)
  local out = { places = {}, count = 0 }
  write(out, grid.titles, 1)
  write_grid(out, grid, 1)
  return table.concat(out)
end

--- Sandbox.entities.
function export.entities()
  return export.these(records.objects(records.living()))
end

local function query_of(arguments)
  local owner, where, order_by, direction, limit, selected, from, to = import.these(arguments)
  expressions.forget_hints()
  local asked = query.start(owner)
  if where ~= nil then asked = asked:Where(where) end
  if from ~= nil then asked = asked:During(from or nil, to or nil) end
  if order_by ~= nil then asked = asked:OrderBy(order_by, direction) end
  if limit ~= nil then asked = asked:Limit(limit) end
  if selected ~= nil then asked = asked:Select(table.unpack(selected)) end
  return asked
end

--- Sandbox.query.
function export.query(arguments)
  return export.these(query_of(arguments))
end

-- How string.pack is to write a column's numbers; nil if it has anything else.
local function format_of(values, count)
  local format = "j"
  for index = 1, count do
    local value = values[index]
    if value ~= nil and type(value) ~= "number" then return nil end
    if math.type(value) ~= "integer" then format = "d" end
  end
  return format
end

local function write_column(out, values, count)
  local format = format_of(values, count)
  out[#out + 1] = pack("c1j", format and "a" or "l", count) .. (format or "")
  if not format then out.count = out.count + 1 end
  for index = 1, count do
    if format then out[#out + 1] = pack(format, values[index] or NAN) else write(out, values[index], 2) end
  end
end

--- Sandbox.arrays: each column's title, and then its values.
function export.columns(arguments)
  local grid, out = grids.of_query(query_of(arguments)), { places = {}, count = 0 }
  for column, title in ipairs(grid.titles) do
    write(out, title)
    write_column(out, grid.values[column], grid.count)
  end
  return table.concat(out)
end

--- Sandbox.track: the same, for one of its ticks.
function export.sample(arguments)
  local _ <close> = expressions.at_this_tick()
  return export.columns(arguments)
end

return export
