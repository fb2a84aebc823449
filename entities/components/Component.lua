--- A part of an entity. Subclass it for your own: it has `self.entity`, `defaults` and all of an entity's hooks.
local components = require "engine.entities.components"
local engine_class = require "engine.scripting.class"
local fault = require "engine.core.fault"
local hooks = require "engine.entities.hooks"
local records = require "engine.entities.records"

---@class Component
---@field entity Entity? the entity that it is on
Component = class("Component")

--- Makes a component, from its defaults and props, for `entity:AddComponent`.
---@param ... any for `initialize`; a plain table first is its props
---@return self
function Component.static:new(...)
  engine_class.need(self, "new")
  local component = components.create(self, ...)
  return component
end

engine_class.accessor(Component, "entity", function(self)
  local owner = records.of(components.COMPONENT, self, "entity").owner
  return owner and owner.object
end, function()
  fault.raise("A component's entity cannot be assigned. Use entity:AddComponent(component).")
end)

function Component:__tostring()
  return self.class.name .. (self.entity and " of " .. tostring(self.entity) or "")
end

hooks.declare(Component)
