-- Components, and the slots of an entity that hold them.
-- A component's record has `owner`, its entity's record, and `index`, its slot, while it is on one. An entity's
-- `components` lists them by slot, and is only added to or replaced, so that a walk to its old length is safe.
local class = require "scripting.class"
local fault = require "core.fault"
local hooks = require "entities.hooks"
local props = require "entities.props"
local records = require "entities.records"
local validators = require "scripting.validators"

local components = {}

local COMPONENT = records.family("a component", "component", { kept = "index given arguments", derived = "_leaving" })
components.COMPONENT = COMPONENT

local NONE = {}

---@class Behaviour what the engine does for a built-in class of components; each function gets the component's record
---@field check fun(component, entity, replaced)?  raises if it cannot go on that entity, in place of `replaced`
---@field attach fun(component)?         once, as it goes on: works out what depends on how things stand now
---@field link fun(component)?           makes it act, from its record alone; a reload unlinks, edits and links again
---@field unlink fun(component)?         undoes `link`
---@field check_removal fun(component, replacement)?  raises if its entity cannot do without it
---@field is_sound (fun(component): boolean)?  as a family's
---@field detach fun(component)?         once, as it comes off an entity that lives on

--- Gives a class of components, and its subclasses, the engine's part of their work.
---@param behaviour Behaviour
function components.behave(owner, behaviour)
  class.parts[owner].engine.behaviour = behaviour
end

local function act(component, step, ...)
  local owner = component.class
  while owner and not class.parts[owner].engine.behaviour do owner = rawget(owner, "super") end
  local action = owner and class.parts[owner].engine.behaviour[step]
  if action then return action(component, ...) end
end

function COMPONENT.is_sound(component)
  return act(component, "is_sound") ~= false
end

function COMPONENT.link(component)
  if not component.owner then return end
  act(component, "link")
  hooks.enlist_component(component)
end

function COMPONENT.unlink(component)
  if component.owner then act(component, "unlink") end
end

function components.create(owner, ...)
  local object = owner:allocate()
  props.construct(records.new(COMPONENT, object, {}), ...)
  return object
end

--- The name of a call on a component, for messages. It raises if `self` is not one.
function components.call_name(self, method)
  return validators.call_name(records.of(COMPONENT, self, method).object, method)
end

local function by_index(a, b)
  return a.index < b.index
end

local function relist(entity, gone, added)
  local old = entity.components
  if added and old and old[#old].index < added.index then return table.insert(old, added) end
  local list = { added }
  for _, component in ipairs(old or NONE) do list[#list + 1] = component ~= gone and component or nil end
  table.sort(list, by_index)
  entity.components = list[1] and list
end

--- Takes a component off its entity, whatever depends on it. Its OnRemove still has `self.entity`.
function COMPONENT.remove(component)
  local entity = component.owner
  if not entity or component._leaving or entity.removed_at then return end
  component._leaving = true
  if entity.spawned then hooks.call(component, "OnRemove") end
  component._leaving = nil
  if entity.removed_at then return end
  records.drop_dependants(component)
  records.stop(component)
  act(component, "detach")
  relist(entity, component)
  component.owner, component.index = nil, nil
  hooks.enlist(entity)
end

function components.at(entity, index)
  local list = entity.components or NONE
  for place = math.min(index, #list), 1, -1 do
    if list[place].index <= index then return list[place].index == index and list[place] or nil end
  end
end

--- The first component of a class or a subclass.
function components.of_class(entity, owner)
  for _, component in ipairs(entity.components or NONE) do
    if class.descends(component.class, owner) then return component end
  end
end

local KIND = records.validator(COMPONENT, "a component")

local function need_component(call, object)
  if KIND.parse(object) then return records.find(COMPONENT, object) end
  validators.reject(call, KIND, class.is_class(object) and ("Make one: %s{}."):format(object.name) or nil, object)
end

local function need_slot(call, entity, index)
  local whole = validators.count.parse(index)
  if whole and whole >= 1 and whole <= entity.slots then return whole end
  fault.raise("%s needs a slot from 1%s, got %s.%s", call, entity.slots < math.huge and " to " .. entity.slots or "",
    fault.show(index), whole and whole > entity.slots and " For more, create the entity with { slots = n }." or "")
end

--- Entity's GetComponent.
function components.get(entity, which)
  local call, found = validators.call_name(entity.object, "GetComponent")
  if class.is_class(which) then
    found = components.of_class(entity, which)
  elseif type(which) == "number" then
    found = components.at(entity, need_slot(call, entity, which))
  else
    validators.reject(call, { needs = "a slot's number or a class" }, nil, which)
  end
  return found and found.object
end

--- Puts a component, or nil, in a slot.
function components.put(call, entity, index, object)
  validators.not_drawing(call)
  index = need_slot(call, entity, index)
  local component = (object ~= nil or validators.undefined_global()) and need_component(call, object) or nil
  local replaced = components.at(entity, index)
  if component == replaced then return end
  if component and component.owner then
    fault.raise("%s: this %s is on %s already. Make another, or remove it there first.", call, component.class.name,
      tostring(component.owner.object))
  end
  if component then act(component, "check", entity, replaced) end
  if replaced then
    act(replaced, "check_removal", component)
    COMPONENT.remove(replaced)
  end
  if not component or entity.removed_at or components.at(entity, index) then return end
  component.owner, component.index = entity, index
  relist(entity, nil, component)
  act(component, "attach")
  records.start(component)
  if entity.spawned then hooks.call(component, "OnSpawn") end
end

--- Puts a component in the first free slot.
function components.add(call, entity, object)
  need_component(call, object)
  local list = entity.components or NONE
  local index = #list + 1
  while index > 1 and list[index - 1].index >= index do index = index - 1 end
  if index > entity.slots then
    fault.raise("%s: all %d slots of %s are full. Remove a component, or create the entity with more: { slots = %d }.",
      call, entity.slots, tostring(entity.object), index)
  end
  components.put(call, entity, index, object)
end

function components.take(call, entity, object)
  local component = need_component(call, object)
  if component.owner == entity then components.put(call, entity, component.index, nil) end
end

return components
