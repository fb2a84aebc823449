-- Runs a query: from the entity table or a place, through each of its steps, to a list of records.
local columns = require "query.columns"
local expressions = require "query.expressions"
local fault = require "core.fault"
local places = require "query.places"
local space = require "physics.space"
local state = require "core.state"
local subclasses = require "scripting.subclasses"
local tables = require "core.tables"

local steps = {}

local living = require("entities.records").living

local function those(records, test)
  local kept, count = {}, 0
  for index, record in ipairs(records) do
    if test(record, index) and not record.removed_at then
      count = count + 1
      kept[count] = record
    end
  end
  return kept
end

local apply = {} -- by a step's `kind`, a function from the records so far to those that go on

function apply.Where(records, step)
  local values = expressions.values("Query:Where", step.x, records)
  return those(records, function(_, index) return values[index] end)
end

function apply.Equal(records, step)
  local read = columns.read[step.key] or columns.field
  local kept = those(records, function(record) return read(record, step.key) == step.value end)
  if not kept[1] and records[1] then expressions.vet_name(step.key) end
  return kept
end

function apply.Tagged(records, step)
  return those(records, function(record) return record.tags and record.tags[step.tag] end)
end

function apply.InWorld(records, step)
  return those(records, function(record) return record.world == step.world end)
end

-- Each entity's contacts cost a call of the host, so this asks from the side that has fewer.
function apply.TouchingAny(records, step)
  local others, touched = living(state.entities, step.owner), {}
  if #records <= #others then
    return those(records, function(record) return living(space.touching(record), step.owner)[1] end)
  end
  for _, other in ipairs(others) do
    for _, record in ipairs(space.touching(other)) do touched[record] = true end
  end
  return those(records, function(record) return touched[record] end)
end

function apply.Limit(records, step)
  return table.move(records, 1, math.min(step.count, #records), 1, {})
end

-- Readies one key's values for `<`: booleans as numbers, and NaN left out.
local function make_sortable(x, values, count, records)
  local common
  for index = 1, count do
    local value = values[index]
    if value ~= nil then
      common = common or type(value)
      if type(value) ~= common or common ~= "number" and common ~= "string" and common ~= "boolean" then
        fault.raise("Query:OrderBy needs all numbers, all strings or all booleans, but %s is %s%s.", fault.show(x),
          fault.show(value), records and " for " .. fault.show(records[index].object) or "")
      end
      if common == "boolean" then values[index] = value and 1 or 0 elseif value ~= value then values[index] = nil end
    end
  end
end

--- The indexes of `count` rows, sorted. `values` has a list for each of an OrderBy's keys.
function steps.order(keys, values, count, records)
  local order = {}
  for rank, key in ipairs(keys) do make_sortable(key.x, values[rank], count, records) end
  for index = 1, count do order[index] = index end
  table.sort(order, function(first, second)
    for rank = 1, #keys do
      local a, b = values[rank][first], values[rank][second]
      if a ~= b then
        if a == nil or b == nil then return b == nil end
        return (a < b) ~= keys[rank].descending
      end
    end
    return first < second
  end)
  return order
end

function apply.OrderBy(records, step)
  local values = tables.map(step.keys, function(key) return expressions.values("Query:OrderBy", key.x, records) end)
  local order = steps.order(step.keys, values, #records, records)
  for index, from in ipairs(order) do order[index] = records[from] end
  return living(order)
end

function apply.During()
  fault.raise("A query with During gives rows, and not entities. End it with Rows, Count or an aggregate such as Max.")
end

-- As `living`, but in the list itself.
local function keep_living(records, owner)
  local is_wanted, count = owner and subclasses.of(owner), 0
  for index = 1, #records do
    local record = records[index]
    records[index] = nil
    if not record.removed_at and (not owner or is_wanted[record.class]) then
      count = count + 1
      records[count] = record
    end
  end
  return records
end

-- `done` is a step that the records have been through.
local function take_steps(records, query, done)
  for index = 1, #query.steps do
    local step = query.steps[index]
    if apply[step.kind] then
      records = apply[step.kind](records, step)
    elseif step ~= done then
      local found = tables.set(places[step.kind](step, query.owner))
      records = those(records, function(record) return found[record] end)
    end
  end
  return records
end

--- Those of some records that match a query, in a new list.
function steps.among(records, query)
  return take_steps(living(records, query.owner), query)
end

--- The records that match now, in a new list.
--- A query with a place starts from what is there, and never walks the entity table.
function steps.run(query)
  local place, world
  for index = 1, #query.steps do
    local step = query.steps[index]
    if step.kind == "Limit" then break end
    place, world = place or places[step.kind] and step, world or step.kind == "InWorld" and step.world
  end
  if not place then return steps.among(state.entities, query) end
  return take_steps(keep_living(places[place.kind](place, query.owner, world), query.owner), query, place)
end

--- The index of a query's During step, or nil.
function steps.during(query)
  for index = 1, #query.steps do
    if query.steps[index].kind == "During" then return index end
  end
end

steps.over_time = nil -- history's: as `columns`, for a query with During

--- How many rows a query has, a list of values for each of `xs`, and the records, if the rows are of this tick. An `x`
--- is a function or an expression, or has `read`, which gives the values for a list of records.
function steps.columns(query, call, xs)
  if steps.during(query) then return steps.over_time(query, call, xs) end
  local records, values = steps.run(query), {}
  for index, x in ipairs(xs) do
    values[index] = type(x) == "table" and x.read(records) or expressions.values(call, x, records)
  end
  return #records, values, records
end

return steps
