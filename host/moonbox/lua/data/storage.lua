-- Storage: plain data that outlives the process. It is the player's and not the world's, so the host has it.
local environment = require "scripting.environment"
local fault = require "core.fault"
local host = require "core.host"
local import = require "query.import"
local json = require "state.json"
local layouts = require "core.layouts"
local ordered = require "core.ordered"
local project = require "scripting.project"
local provenance = require "scripting.provenance"
local state = require "core.state"
local tables = require "core.tables"
local validators = require "scripting.validators"

local DEEPEST = 32 -- tables within tables

local KEY = {
  needs = 'a name in UTF-8 first, such as "best"',
  parse = function(key) return type(key) == "string" and utf8.len(key) and key or nil end,
}

-- `out` is a list of pieces of JSON, with their `size`, and the `path` of keys to the value that is being written.
local function add(out, piece)
  out[#out + 1], out.size = piece, out.size + #piece
  if out.size <= layouts.LARGEST_STORAGE then return end
  fault.raise("Storage.Set keeps at most %d MiB in all, and %s is larger. Store less.", layouts.LARGEST_STORAGE >> 20,
    fault.show(out.path[1]))
end

local function reject(out, what)
  fault.raise("Storage.Set takes numbers, strings, booleans and plain tables of them, but %s %s.",
    table.concat(tables.map(out.path, tostring), "."), what)
end

local function is_name(key)
  return type(key) == "string" and utf8.len(key) and key:sub(1, 1) ~= "$"
end

local write

local function write_table(out, subject)
  local depth, is_list = #out.path + 1, tables.is_list(subject)
  if depth > DEEPEST + 1 then
    out.path = { out.path[1] }
    reject(out, ("holds itself, or is more than %d tables deep"):format(DEEPEST))
  end
  local keys = not is_list and ordered.keys(subject)
  local is_object = keys and #tables.map(keys, is_name) == #keys
  add(out, is_list and "[" or is_object and "{" or '{"$table": [')
  for index = 1, #(keys or subject) do
    local key = is_list and index or keys[index]
    if index > 1 then add(out, ", ") end
    if is_object then
      add(out, json.string(key) .. ": ")
    elseif not is_list then
      if type(key) ~= "string" and type(key) ~= "number" then reject(out, "has a key that is no string or number") end
      add(out, "[" .. json[type(key)](key) .. ", ")
    end
    out.path[depth] = key
    write(out, subject[key])
    out.path[depth] = nil
    if not (is_list or is_object) then add(out, "]") end
  end
  add(out, is_list and "]" or is_object and "}" or "]}")
end

function write(out, value)
  if type(value) == "boolean" then return add(out, tostring(value)) end
  if type(value) == "number" then return add(out, json.number(value)) end
  if type(value) == "string" then return add(out, #value > layouts.LARGEST_STORAGE and value or json.string(value)) end
  if validators.is_plain(value) and not state.records[value] then return write_table(out, value) end
  reject(out, "is " .. fault.show(value) .. (type(value) == "table" and ", which has a metatable" or ""))
end

-- A reload's trial runs get what each line of a top level got, however the game has changed it since.
local function ask(call, question, key)
  if state.drawing == "Why" then fault.raise("Storage has no history. Ask about the value that is stored in it.") end
  local topic = project.is_loading() and "storage" .. host.digest(key or "")
  return (import.these(provenance.recall(topic, function()
    local answer, problem = question(key)
    return answer or fault.raise("%s %s", call, problem)
  end, true)))
end

--- Plain data that outlives the process, such as a high score. Nothing winds it back.
local Storage = {}

--- Keeps a copy of a number, a string, a boolean or a plain table of them.
---@param key string
---@param value any nil removes the key
function Storage.Set(key, value)
  local out = { size = 0, path = { validators.accept("Storage.Set", KEY, key) } }
  if value ~= nil then write(out, value) end
  local is_stored, problem = host.store(key, value ~= nil and table.concat(out) or nil)
  if not is_stored then fault.raise("Storage.Set %s", problem) end
end

--- A copy of what was kept, in this run or an earlier one.
---@param key string
---@param default? any what it gives if nothing was
---@return any
function Storage.Get(key, default)
  local value = ask("Storage.Get", host.stored, validators.need("Storage.Get", KEY, key))
  if value == nil then return default end
  return value
end

--- The keys that have a value, sorted.
---@return string[]
function Storage.Keys()
  return ask("Storage.Keys", host.stored_keys)
end

environment.offer("Storage", Storage)
