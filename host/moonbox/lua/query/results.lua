-- The calls that end a query: each runs it on the world as it is now.
local edit = require "query.edit"
local expressions = require "query.expressions"
local fault = require "core.fault"
local grids = require "query.grids"
local query = require "query.query"
local steps = require "query.steps"
local validators = require "scripting.validators"

local Query = query.Query

local NONE = {}

-- A condition given to Remove or Count must not be taken for "all".
local function need_nothing(self, method, ...)
  local call = query.call(self, method)
  if select("#", ...) > 0 then fault.raise("%s takes nothing. Narrow the query first, with Where.", call) end
end

local function matches(self, ...)
  need_nothing(self, ...)
  return steps.run(self)
end

-- The values that `x` has among the matches, in their order. With `types`, a set, all must be of one of those types.
local function values_of(self, method, x, types)
  local call = query.call(self, method)
  expressions.check(call, x)
  local count, columns, list = steps.columns(self, call, { x })
  local values, found = columns[1], {}
  for index = 1, count do
    local value = values[index]
    if value ~= nil and value == value then
      found[#found + 1] = value
      if types and not (types[type(value)] and type(value) == type(found[1])) then
        local needs = types.string and "all numbers or all strings" or "numbers"
        fault.raise("%s needs %s, but %s is %s%s.", call, needs, fault.show(x), fault.show(value),
          list and " for " .. fault.show(list[index].object) or "")
      end
    end
  end
  return found
end

local function total(self, method, x, sum)
  local values = values_of(self, method, x, { number = true })
  for _, value in ipairs(values) do sum = sum + value end
  return sum, #values
end

local function extreme(self, method, x, choose)
  local values = values_of(self, method, x, { number = true, string = true })
  local best = values[1]
  for _, value in ipairs(values) do best = choose(best, value) end
  return best
end

--- The matches, in creation order unless the query has another.
---@param ... nil
---@return Entity[]
function Query:All(...)
  local list = matches(self, "All", ...)
  for index = 1, #list do list[index] = list[index].object end
  return list
end

--- The first match, or nil.
---@param ... nil
---@return Entity?
function Query:First(...)
  local record = matches(self, "First", ...)[1]
  return record and record.object
end

--- A plain table for each match, with the columns of `Select`, or else those of the entity table.
---@return table[]
function Query:Rows()
  query.call(self, "Rows")
  return grids.rows(grids.of_query(self))
end

--- How many entities match.
---@param ... nil
---@return integer
function Query:Count(...)
  need_nothing(self, "Count", ...)
  return (steps.columns(self, "Query:Count", NONE))
end

--- The total of `x` over the matches that have it.
---@param x string|fun(entity: Entity): number?
---@return number
function Query:Sum(x)
  return (total(self, "Sum", x, 0))
end

--- The mean of `x` over the matches that have it; nil if none does.
---@param x string|fun(entity: Entity): number?
---@return number?
function Query:Avg(x)
  local sum, count = total(self, "Avg", x, 0.0)
  return count > 0 and sum / count or nil
end

--- The least `x` among the matches; nil if none has it.
---@param x string|fun(entity: Entity): number|string|nil
---@return number|string|nil
function Query:Min(x)
  return extreme(self, "Min", x, function(a, b) return b < a and b or a end)
end

--- The greatest `x` among the matches; nil if none has it.
---@param x string|fun(entity: Entity): number|string|nil
---@return number|string|nil
function Query:Max(x)
  return extreme(self, "Max", x, function(a, b) return b > a and b or a end)
end

--- How many matches have each value of `x`.
---@param x string|fun(entity: Entity): any
---@return table<any, integer>
function Query:CountBy(x)
  local counts = {}
  for _, value in ipairs(values_of(self, "CountBy", x)) do counts[value] = (counts[value] or 0) + 1 end
  return counts
end

local function visit(list, action)
  local count = 0
  for index = 1, #list do
    local record = list[index]
    if not record.removed_at then
      action(record.object)
      count = count + 1
    end
  end
  return count
end

--- Calls a function with each match, but not with one that has been removed meanwhile.
---@param action fun(entity: Entity)
function Query:Each(action)
  validators.need(query.call(self, "Each"), validators.callback, action)
  visit(matches(self, "Each"), action)
end

--- Gives every match these props. If any value is bad, nothing changes.
---@param props Props as for CreateEntity
---@return integer count how many it changed
function Query:Set(props)
  return edit(matches(self, "Set"), props)
end

--- Removes every match.
---@param ... nil
---@return integer count how many it removed
function Query:Remove(...)
  return visit(matches(self, "Remove", ...), function(entity) entity:Remove() end)
end
