-- CreateEntity and Entities.
local classes = require "scripting.classes"
local environment = require "scripting.environment"
local records = require "entities.records"
local state = require "core.state"
local validators = require "scripting.validators"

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
  return records.objects(records.living())
end

--- The entities of a class and of its subclasses.
---@generic T: Entity
---@param owner T|string a class or its name
---@return T[]
---@overload fun(name: string): Entity[]
function Entities.OfType(owner)
  return records.objects(records.living(nil, classes.of_entities("Entities.OfType", owner)))
end

--- The entity with an id, unless it has been removed.
---@param id integer
---@return Entity?
function Entities.Get(id)
  local record = state.by_id[validators.need("Entities.Get", validators.number, id)]
  return record and record.object
end

--- The oldest entity of that name.
---@param name string
---@return Entity?
function Entities.Named(name)
  validators.need("Entities.Named", validators.text, name)
  for _, record in ipairs(state.entities) do
    if record.name == name and not record.removed_at then return record.object end
  end
  return nil
end

--- How many entities there are.
---@param owner? Entity|string a class or its name, to count only those
---@return integer
function Entities.Count(...)
  if select("#", ...) == 0 or ... == nil and not validators.undefined_global() then return state.count end
  return #records.living(nil, classes.of_entities("Entities.Count", (...)))
end

environment.offer("CreateEntity", CreateEntity)
environment.offer("Entities", Entities)
