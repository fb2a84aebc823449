-- Query, and the calls that narrow one. results.lua has those that end it.
-- A query is plain data that nothing changes: `owner`, a class or nil; `steps`, for steps.lua; and `selected`.
local class = require "scripting.class"
local classes = require "scripting.classes"
local environment = require "scripting.environment"
local expressions = require "query.expressions"
local fault = require "core.fault"
local ordered = require "core.ordered"
local records = require "entities.records"
local subclasses = require "scripting.subclasses"
local tables = require "core.tables"
local validators = require "scripting.validators"
local worlds = require "physics.worlds"

local query = {}

local DIRECTION = validators.choice("asc", "desc")
local DISTANCE = validators.range("a radius that is not negative", 0, validators.LARGEST)

--- A question about the entity table. Each call that narrows it gives a new one.
---@class Query
local Query = class.define("Query")
query.Query = Query

local getmetatable, LOOKUP = debug.getmetatable, Query.__instanceDict
local CALLS = tables.memo(function(method) return "Query:" .. method end)

function query.is_query(value)
  return getmetatable(value) == LOOKUP
end

--- The name of a method's call, for messages. Raises unless `self` is a query.
function query.call(self, method)
  if query.is_query(self) then return CALLS[method] end
  records.reject({ noun = "a query", example = "Query()" }, self, method)
end

local function new(owner, steps, selected)
  return setmetatable({ owner = owner, steps = steps, selected = selected }, LOOKUP)
end

local function with(self, step, at)
  local earlier, steps = self.steps, { step }
  for index = 1, #earlier do steps[index] = earlier[index] end
  steps[at or #earlier + 1] = step
  return new(self.owner, steps, self.selected)
end

query.with = with

function Query.__len(self)
  return self:Count()
end

function Query.__index(_, key)
  if key == 1 then fault.raise("A query is not a list. End it with :All() to get one.") end
  if key == "ApplyForce" then
    fault.raise("A query has no ApplyForce. Did you mean AddForce? Call that once: it lasts until it is cancelled.")
  end
end

--- Keeps the entities for which `x` is true. One that lacks a compared field does not match.
---@param x string|table|fun(entity: Entity): any an expression, a function, or `{ field = value }`
---@return Query
function Query:Where(x)
  local call = query.call(self, "Where")
  if not validators.is_plain(x) then return with(self, { kind = "Where", x = expressions.check(call, x) }) end
  for key, value in ordered.pairs(x) do
    if type(key) ~= "string" then validators.reject(call, { needs = "named keys, as in { hp = 0 }" }, nil, x) end
    if key == "class" and class.is_class(value) then value = value.name end
    if key == "world" then value = worlds.VALIDATOR.parse(value) or value end
    self = with(self, { kind = "Equal", key = key, value = value })
  end
  return self
end

--- Keeps the entities that have a tag.
---@param tag string
---@return Query
function Query:Tagged(tag)
  return with(self, { kind = "Tagged", tag = validators.need(query.call(self, "Tagged"), validators.text, tag) })
end

--- Keeps the entities of one world. Without it, a query looks in all.
---@param world integer|World
---@return Query
function Query:InWorld(world)
  return with(self, { kind = "InWorld", world = validators.need(query.call(self, "InWorld"), worlds.VALIDATOR, world) })
end

--- Keeps the entities that have a shape within `radius` of a point.
---@param x number
---@param y number
---@param radius number
---@return Query
function Query:Near(x, y, radius)
  local call = query.call(self, "Near")
  local at_x, at_y = validators.vector.parse(x, y)
  if not at_x then validators.reject(call, { needs = "x, y and a radius" }, nil, x, y, radius) end
  if not DISTANCE.parse(radius) then validators.reject(call, DISTANCE, nil, radius) end
  return with(self, { kind = "Near", x = at_x, y = at_y, radius = radius })
end

--- Keeps the entities that have a shape which overlaps the box between two opposite corners.
---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
---@return Query
function Query:InBox(x1, y1, x2, y2)
  local call = query.call(self, "InBox")
  x1, y1 = validators.need(call .. "'s first corner", validators.vector, x1, y1)
  x2, y2 = validators.need(call .. "'s second corner", validators.vector, x2, y2)
  if x1 > x2 then x1, x2 = x2, x1 end
  if y1 > y2 then y1, y2 = y2, y1 end
  return with(self, { kind = "InBox", left = x1, bottom = y1, right = x2, top = y2 })
end

--- Keeps the entities that have a shape which covers a point.
---@param x number
---@param y number
---@return Query
function Query:At(x, y)
  x, y = validators.need(query.call(self, "At"), validators.vector, x, y)
  return with(self, { kind = "At", x = x, y = y })
end

--- Keeps the entities that touch an entity, or any of a class, whether they sleep or not.
---@param other Entity|table|string an entity, a class or its name
---@return Query
function Query:Touching(other)
  local call = query.call(self, "Touching")
  if records.find(records.ENTITY, other) then return with(self, { kind = "Touching", entity = other }) end
  if type(other) ~= "string" and not class.is_class(other) then
    validators.reject(call, { needs = "an entity, a class or its name" }, nil, other)
  end
  return with(self, { kind = "TouchingAny", owner = classes.of_entities(call, other) })
end

--- Sorts by `x`, with those that lack it last. Another OrderBy straight after it breaks the ties.
---@param x string|fun(entity: Entity): any
---@param direction? "asc"|"desc"
---@return Query
function Query:OrderBy(x, direction)
  local call = query.call(self, "OrderBy")
  if direction ~= nil then validators.need(call, DIRECTION, direction) end
  local last = self.steps[#self.steps]
  local earlier = last and last.keys or {}
  local keys = table.move(earlier, 1, #earlier, 1, {})
  keys[#keys + 1] = { x = expressions.check(call, x), descending = direction == "desc" }
  return with(self, { kind = "OrderBy", keys = keys }, earlier[1] and #self.steps)
end

--- Keeps the first `count` entities.
---@param count integer
---@return Query
function Query:Limit(count)
  return with(self, { kind = "Limit", count = validators.need(query.call(self, "Limit"), validators.count, count) })
end

--- Chooses the columns of `Rows` and of the printed table. `{ title = x }` names one.
---@param ... string|table|fun(entity: Entity): any
---@return Query
function Query:Select(...)
  local call, selected = query.call(self, "Select"), {}
  for index = 1, select("#", ...) do
    local given = select(index, ...)
    for key, x in ordered.pairs(validators.is_plain(given) and given or { expressions.check(call, given) }) do
      local title = type(key) == "string" and key or type(x) == "string" and x or "column" .. #selected + 1
      selected[#selected + 1] = { title = title, x = expressions.check(call, x) }
    end
  end
  if not selected[1] then fault.raise('%s needs at least one column, as in Select("id", "hp").', call) end
  return new(self.owner, self.steps, selected)
end

function Query:__tostring()
  return ("Query(%s)"):format(self.owner and self.owner.name or "")
end

--- A question about the entity table, which runs anew each time that it is ended or printed.
---@param owner? Entity|string a class or its name, for only its entities and its subclasses'
---@return Query
function query.start(...)
  local count, owner = select("#", ...), ...
  if count > 1 then fault.raise('Query takes one class. For a condition, add :Where("...").') end
  if class.is_class(owner) and subclasses.of(environment.built_in.Entity)[owner] then return new(owner, {}) end
  if count == 0 or owner == nil and not validators.undefined_global() then return new(nil, {}) end
  return new(classes.of_entities("Query", owner), {})
end

environment.offer("Query", query.start)

return query
