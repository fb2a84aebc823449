-- pairs and table.sort that give the same order on every run. Lua's own depend on addresses and on the clock.
local state = require "core.state"

local ordered = {}

local records = state.records
local next, type, rawget, sort = next, type, rawget, table.sort

--- Compares two records, oldest first.
function ordered.by_creation(a, b)
  return a.order < b.order
end

--- A set of records as a list, oldest first.
function ordered.records(set)
  local list = {}
  for record in next, set do list[#list + 1] = record end
  sort(list, ordered.by_creation)
  return list
end

local function by_record(a, b)
  return records[a].order < records[b].order
end

local function append(keys, more)
  return more and table.move(more, 1, #more, #keys + 1, keys)
end

--- Called with a table's keys that have no order of their own, such as other tables, to give them one.
function ordered.on_unordered(_keys, _subject) end

--- A table's keys: numbers, strings and entities, each in rising order, then false, true and the rest.
function ordered.keys(subject)
  local keys, count, rising = {}, 0, true
  local strings, entities, others
  for key in next, subject do
    local lua_type = type(key)
    if lua_type == "number" then
      rising = rising and (count == 0 or keys[count] < key)
      count = count + 1
      keys[count] = key
    elseif lua_type == "string" then
      strings = strings or {}
      strings[#strings + 1] = key
    elseif records[key] and records[key].order then
      entities = entities or {}
      entities[#entities + 1] = key
    elseif lua_type ~= "boolean" then
      others = others or {}
      others[#others + 1] = key
    end
  end
  if not rising then sort(keys) end
  if strings then sort(strings) end
  if entities then sort(entities, by_record) end
  append(keys, strings)
  append(keys, entities)
  if rawget(subject, false) ~= nil then keys[#keys + 1] = false end
  if rawget(subject, true) ~= nil then keys[#keys + 1] = true end
  if others and others[2] then ordered.on_unordered(others, subject) end
  append(keys, others)
  return keys
end

function ordered.pairs(subject)
  if type(subject) ~= "table" then
    error(("bad argument #1 to 'pairs' (table expected, got %s)"):format(type(subject)), 2)
  end
  local meta = debug.getmetatable(subject)
  if meta and rawget(meta, "__pairs") then return pairs(subject) end
  local keys, index = ordered.keys(subject), 0
  return function()
    while true do
      index = index + 1
      local key = keys[index]
      if key == nil then return nil end
      local value = rawget(subject, key)
      if value ~= nil then return key, value end
    end
  end, subject, nil
end

local BY_ADDRESS = { table = true, ["function"] = true, thread = true }
local GLANCE = 16 -- keys; a look at all of them would make each `next(subject)` as slow as a loop

local function has_addresses(subject)
  local key = rawlen(subject) > GLANCE and rawlen(subject) or nil
  for _ = 1, GLANCE do
    key = next(subject, key)
    if key == nil or BY_ADDRESS[type(key)] then return key ~= nil end
  end
  return false
end

-- By table: its keys in order, the `places` of those, and the `first` place that may still have one.
local traversals = setmetatable({}, { __mode = "k" })

local function add_new_keys(traversal, subject)
  local places, new = traversal.places, {}
  for key, value in next, subject do
    if (places[key] or 0) < traversal.first then new[key] = value end
  end
  for _, key in ipairs(ordered.keys(new)) do traversal[#traversal + 1], places[key] = key, #traversal + 1 end
end

--- `next`, but where some keys are tables or functions, its order does not depend on their addresses.
function ordered.next(subject, key)
  if key == nil and type(subject) == "table" and not traversals[subject] and has_addresses(subject) then
    traversals[subject] = { places = {}, first = 1 }
  end
  local traversal = traversals[subject]
  local place = traversal and (key == nil and traversal.first - 1 or traversal.places[key])
  if not place then return next(subject, key) end
  repeat
    place = place + 1
    if key == nil then traversal.first = place end
    if traversal[place] == nil then add_new_keys(traversal, subject) end
  until traversal[place] == nil or rawget(subject, traversal[place]) ~= nil
  if traversal[place] == nil then return nil end
  return traversal[place], rawget(subject, traversal[place])
end

--- What a table's __pairs gives, `most` entries at most, in a plain table; and whether it had more.
function ordered.through_pairs(subject, most)
  local shown, count = {}, 0
  for key, value in pairs(subject) do
    if count == most then return shown, true end
    shown[key], count = value, count + 1
  end
  return shown
end

local function merge(from, into, first, middle, last, before)
  local left, right = first, middle + 1
  for index = first, last do
    if left <= middle and (right > last or not before(from[right], from[left])) then
      into[index], left = from[left], left + 1
    else
      into[index], right = from[right], right + 1
    end
  end
end

local function less(a, b)
  return a < b
end

-- Whether items that tie are sure to be the same: all are strings, all integers, or all floats but NaN and -0.0.
local function has_no_ties(list)
  local lua_type, number_type = type(list[1]), math.type(list[1] or 0)
  if lua_type ~= "string" and lua_type ~= "number" then return false end
  for index = 1, #list do
    local item = list[index]
    if type(item) ~= lua_type or item ~= item or item == 0 and 1 / item < 0 then return false end
    if number_type and math.type(item) ~= number_type then return false end
  end
  return true
end

--- table.sort, but items that tie keep their order.
function ordered.sort(list, before)
  if type(list) == "table" and before == nil and not has_no_ties(list) then before = less end
  if type(list) ~= "table" or type(before) ~= "function" then return sort(list, before) end
  local count, width = #list, 1
  local from, into = table.move(list, 1, count, 1, {}), {}
  while width < count do
    for first = 1, count, 2 * width do
      merge(from, into, first, math.min(first + width - 1, count), math.min(first + 2 * width - 1, count), before)
    end
    from, into, width = into, from, 2 * width
  end
  table.move(from, 1, count, 1, list)
end

return ordered
