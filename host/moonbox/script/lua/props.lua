-- Applies a class's defaults and a call's props to an entity or a component.
local class = require "class"
local fault = require "fault"
local kinds = require "kinds"
local property = require "property"
local sources = require "sources"
local spelling = require "spelling"
local state = require "state"

local props = {}

local NONE = {}
local RESERVED = { x = true, y = true, id = true, slots = true } -- keys that are an entity's, and name no setter

-- What is shared by its nature (an entity, a sprite, a class) is not copied.
local function copy(value, copies)
  if type(value) ~= "table" or state.records[value] or class.is_class(value) then return value end
  copies = copies or {}
  if not copies[value] then
    local result = {}
    copies[value] = result
    for key, item in next, value do result[key] = copy(item, copies) end
    debug.setmetatable(result, debug.getmetatable(value))
  end
  return copies[value]
end
props.copy = copy

--- A class's defaults, merged down its chain into a new table.
function props.defaults(owner)
  local parent = rawget(owner, "super")
  local merged = parent and props.defaults(parent) or {}
  local parts = class.parts[owner]
  local own = parts.members.defaults or parts.statics.defaults or NONE
  if type(own) ~= "table" then
    fault.raise("%s.defaults needs to be a table, such as { mass = 2 }, got %s.", owner.name, fault.show(own))
  end
  for key, value in next, own do merged[key] = value end
  return merged
end

local vetted = setmetatable({}, { __mode = "k" }) -- keys, by a class's specs

-- Any key may be a field, so a likely slip is a warning, and only if no script uses a field of that name.
local function vet(owner, specs, key)
  local seen = vetted[specs] or {}
  vetted[specs], seen[key] = seen, true
  if type(key) ~= "string" or #key < 3 then return end
  local nearest = spelling.nearest(key, specs, #key < 8 and 1 or 2) or ({ position = "pos", rotation = "angle" })[key]
  if nearest and (nearest:byte() == key:lower():byte() or key == "rotation") and not sources.use_field(key) then
    fault.warn(owner.name .. "." .. key, "%s has no setting %s, so it becomes a plain field. Did you mean %s?",
      owner.name, key, nearest)
  end
end

local function place(entity, x, y)
  local call = kinds.call_name(entity, "SetPos")
  local old_x, old_y = entity:GetPos()
  entity:SetPos(x == nil and old_x or kinds.need(call .. "'s x", kinds.number, x),
    y == nil and old_y or (kinds.need(call .. "'s y", kinds.number, y)))
end

--- Sets the plain fields among `values`, then calls the setters that the other keys name.
function props.apply(record, values)
  local entity, specs = record.object, property.all(record.class)
  local chosen, seen = {}, vetted[specs] or NONE
  for key, value in next, values do
    local spec = specs[key]
    if spec then
      chosen[#chosen + 1] = spec
    elseif not (record.id and RESERVED[key]) then
      if not seen[key] then vet(record.class, specs, key) end
      rawset(entity, key, value)
    end
  end
  for _, spec in ipairs(property.sort(chosen)) do entity[spec.setter](entity, values[spec.key]) end
  if not record.id then return end
  if values.x ~= nil or values.y ~= nil then place(entity, values.x, values.y) end
  if values.slots ~= nil then record.slots = kinds.need(record.class.name .. "'s slots", kinds.count, values.slots) end
end

--- Applies the defaults that `given`, the entity's props, does not replace.
local function apply_defaults(record, given)
  local defaults = props.defaults(record.class)
  if not next(defaults) then return end
  for key, value in next, defaults do
    if given and given[key] ~= nil then defaults[key] = nil else defaults[key] = copy(value) end
  end
  props.apply(record, defaults)
end

--- The props among a constructor's arguments, or nil.
function props.among(first)
  return type(first) == "table" and not debug.getmetatable(first) and first or nil
end

--- Gives a new entity or component its defaults and props, runs its `initialize`, and lets the props win.
function props.construct(record, ...)
  local given, object = props.among(...), record.object
  apply_defaults(record, given)
  if given then props.apply(record, given) end
  if object.initialize ~= class.no_initialize then
    object:initialize(...)
    if given then props.apply(record, given) end
  end
end

return props
