-- Plain data and references to shared entities, to JSON text and back from what the host has parsed.
-- A sequence is an array, another table is {"table": [key, value, ...]}, and an entity is {"entity": id}.
local fault = require "core.fault"
local layouts = require "core.layouts"
local ordered = require "core.ordered"
local records = require "entities.records"
local state = require "core.state"
local tables = require "core.tables"

local values = {}

local DEEPEST = layouts.DEEPEST_SENT
local MOST_VALUES = 100000 -- ends the walk over a small table that holds the same ones again and again
local KEY_TYPES = { string = true, number = true, boolean = true }

local function escape(character)
  return ("\\u%04x"):format(character:byte())
end

function values.quote(text)
  return '"' .. text:gsub('[\0-\31"\\]', escape) .. '"'
end

function values.array(texts)
  return "[" .. table.concat(texts, ",") .. "]"
end

--- From JSON texts by name.
function values.object(texts)
  local members = tables.map(ordered.keys(texts), function(name) return values.quote(name) .. ":" .. texts[name] end)
  return "{" .. table.concat(members, ",") .. "}"
end

local function number_text(number)
  if math.type(number) == "integer" then return ("%d"):format(number) end
  if number ~= number or math.abs(number) == math.huge then return nil, fault.show(number) end
  local text = ("%.17g"):format(number)
  return text:find("[.e]") and text or text .. ".0"
end

local function reference(object)
  local record = records.find(records.ENTITY, object)
  if not record then return nil, fault.show(object) .. ", which is not a plain table" end
  if record.shared or record.remote then return ('{"entity":%d}'):format(record.id) end
  return nil, fault.show(object) .. ", which is on this machine only until Net.Spawn"
end

local function items_of(subject)
  if tables.is_list(subject) then return subject, "[%s]" end
  local items = {}
  for index, key in ipairs(ordered.keys(subject)) do
    if not KEY_TYPES[type(key)] then return nil, "a key that is not a string, a number or a boolean" end
    items[2 * index - 1], items[2 * index] = key, subject[key]
  end
  return items, '{"table":[%s]}'
end

local left -- of MOST_VALUES

local function write(value, depth)
  local lua_type = type(value)
  left = left - 1
  if left < 0 then return nil, ("more than %d values"):format(MOST_VALUES) end
  if lua_type == "boolean" then return tostring(value) end
  if lua_type == "number" then return number_text(value) end
  if lua_type == "string" then return utf8.len(value) and values.quote(value), "a string that is not UTF-8" end
  if lua_type ~= "table" then return nil, fault.show(value) end
  if debug.getmetatable(value) then return reference(value) end
  if depth > DEEPEST then return nil, ("tables more than %d deep, or one that holds itself"):format(DEEPEST) end
  local items, format = items_of(value)
  if not items then return nil, format end
  local texts = {}
  for index, item in ipairs(items) do
    local text, problem = write(item, depth + 1)
    if not text then return nil, problem end
    texts[index] = text
  end
  return format:format(table.concat(texts, ","))
end

--- The text; or nil, and what it is that cannot cross.
function values.write(value)
  left = MOST_VALUES
  return write(value, 1)
end

function values.need(call, value)
  local text, problem = values.write(value)
  return text or fault.raise("%s cannot send %s. Send numbers, strings, booleans, shared entities and tables of those.",
    call, problem)
end

--- An entity that is not shared, or not there, is nil.
function values.read(parsed)
  if type(parsed) ~= "table" then return parsed end
  if parsed.entity then
    local record = state.by_id[parsed.entity]
    return record and (record.shared or record.remote) and record.object or nil
  end
  local result, items = {}, parsed.table
  for index, item in ipairs(parsed) do result[index] = values.read(item) end
  for at = 1, items and #items or 0, 2 do result[items[at]] = values.read(items[at + 1]) end
  return result
end

return values
