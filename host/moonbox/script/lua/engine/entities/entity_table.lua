-- CreateEntity and Entities.
local class = require "class"
local classes = require "classes"
local environment = require "environment"
local export = require "export"
local kinds = require "kinds"
local requests = require "requests"
local state = require "state"

local function living(owner)
  local found, matches = {}, {}
  for _, record in ipairs(state.entities) do
    if not record.removed_at then
      local kind = record.class
      if matches[kind] == nil then matches[kind] = not owner or class.descends(kind, owner) end
      if matches[kind] then found[#found + 1] = record.object end
    end
  end
  return found
end

--- Makes an entity and puts it in the entity table. It is in no world until `Spawn`.
---@generic T: Entity
---@param owner T|string a class or its name
---@param props? Props|any a plain table here is its props
---@param ... any for `initialize`, which gets the props too
---@return T
---@overload fun(name: string, props?: Props|any, ...): Entity
local function CreateEntity(owner, ...)
  local entity = classes.of_entities("CreateEntity", owner):new(...)
  return entity
end

--- The entity table. Its lists are in creation order, and are safe to loop over while removing.
local Entities = {}

--- Every entity, spawned or not.
---@return Entity[]
function Entities.All()
  return living()
end

--- The entities of a class and of its subclasses.
---@generic T: Entity
---@param owner T|string a class or its name
---@return T[]
---@overload fun(name: string): Entity[]
function Entities.OfType(owner)
  return living(classes.of_entities("Entities.OfType", owner))
end

--- The entity with an id, unless it has been removed.
---@param id integer
---@return Entity?
function Entities.Get(id)
  local record = state.by_id[kinds.need("Entities.Get", kinds.number, id)]
  return record and record.object
end

--- The oldest entity of that name.
---@param name string
---@return Entity?
function Entities.Named(name)
  kinds.need("Entities.Named", kinds.text, name)
  for _, record in ipairs(state.entities) do
    if record.name == name and not record.removed_at then return record.object end
  end
  return nil
end

--- How many entities there are.
---@param owner? Entity|string a class or its name, to count only those
---@return integer
function Entities.Count(...)
  if select("#", ...) == 0 or ... == nil and not kinds.stray_global() then return state.count end
  return #living(classes.of_entities("Entities.Count", (...)))
end

function requests.entities()
  return export.values(table.pack(living()))
end

environment.offer("CreateEntity", CreateEntity)
environment.offer("Entities", Entities)
