-- Carries origins.lua's notes on lists of tables through a save. A table is named by the path that the encoder took.
local class = require "scripting.class"
local environment = require "scripting.environment"
local heap = require "state.heap"
local json = require "state.json"
local origins = require "state.origins"
local records = require "entities.records"
local tables = require "core.tables"

local saved_origins = {}

local LONGEST_PATH = 32 -- keys

-- By the names that writing.lua and encoder.lua give them.
local function roots_of(facts)
  local roots = { ["the global "] = environment.globals, ["the module "] = facts.results }
  for name, subject in next, facts.by_name do
    roots[name], roots[name .. ".static"] = class.parts[subject].members, class.parts[subject].statics
  end
  for _, record in ipairs(facts.active) do
    if record.id then roots[records.title(record) .. ", field "] = record.object end
  end
  return roots
end

local function child_of(node, key)
  if type(node) == "table" then return key == "(metatable)" and getmetatable(node) or rawget(node, key) end
  if type(node) ~= "function" or heap.is_engine(node) then return nil end
  for _, value, name in heap.upvalues(node) do
    if key == "(local " .. name .. ")" then return value end
  end
end

local function find(roots, path)
  local node = roots[path[1]]
  for index = 2, #path do node = child_of(node, path[index]) end
  return heap.live:kind(node) == "table" and node or nil
end

-- Nil for a key that JSON has no plain form for.
local function piece_of(key)
  local piece = type(key) == "string" and json.string(key) or math.type(key) == "integer" and json.number(key)
  return piece and not piece:find("^{") and piece or nil
end

-- Nil unless `find` can follow it.
local function path_to(roots, node)
  local place, path = node.place, {}
  while type(place) == "table" and #path < LONGEST_PATH do
    table.insert(path, 1, place[2])
    place = place[1]
  end
  table.insert(path, 1, place)
  local pieces = tables.map(path, piece_of)
  return #pieces == #path and rawequal(find(roots, path), node.value) and pieces or nil
end

-- Each item is its index in the list now, the path to it, or false if it is gone.
local function write_list(encode, roots, list, origin)
  local indices, items = {}, {}
  for index = rawlen(list), 1, -1 do
    if type(rawget(list, index)) == "table" then indices[rawget(list, index)] = index end
  end
  for index, item in ipairs(origin) do
    if heap.live:kind(item) ~= "table" then return nil end
    local node = encode.nodes[item]
    items[index] = indices[item] and json.number(indices[item]) or node and path_to(roots, node) or "false"
  end
  local path = items[1] and path_to(roots, encode.nodes[list])
  return path and json.write({ path, items }, nil, 0, "")
end

--- A list of pieces. Call when the encoder has met the whole world.
function saved_origins.write(encode, facts)
  local lines, known = {}, origins.all()
  local roots = next(known) and roots_of(facts)
  for list, origin in next, known do
    lines[#lines + 1] = encode.nodes[list] and write_list(encode, roots, list, origin) or nil
  end
  table.sort(lines)
  return lines
end

--- The notes of a save's `lines`, by list. What a path no longer leads to counts as gone.
function saved_origins.read(lines, facts)
  local found, roots = setmetatable({}, { __mode = "k" }), lines[1] and roots_of(facts)
  for _, line in ipairs(lines) do
    local list = find(roots, line[1])
    if list then
      found[list] = tables.map(line[2], function(item)
        if type(item) == "table" then return find(roots, item) or {} end
        return type(rawget(list, item)) == "table" and rawget(list, item) or {}
      end)
    end
  end
  return found
end

return saved_origins
