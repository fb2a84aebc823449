--- The item in an entity's hand. If the entity has an InventoryComponent, it holds only what is in there.
--- Using the item sends the entity "ItemUsed", with `item`.
local components = require "engine.entities.components"
local records = require "engine.entities.records"
local state = require "engine.core.state"
local validators = require "engine.scripting.validators"

--- What an item in a hand does.
---@class ItemUse
---@field use? fun(user: Entity, ...)  what using it does
---@field cooldown? number             seconds before the hand can be used again
---@field consumed? boolean            each use takes one

---@class PlayerItemComponent: Component
---@field items table<string, ItemUse> as `Define` takes them
PlayerItemComponent = class("PlayerItemComponent", Component)

PlayerItemComponent.defaults = { items = {}, ready_at = 0 }

local USE = { use = validators.callback, cooldown = validators.amount, consumed = validators.flag }

local COMPONENT = components.COMPONENT
records.declare(COMPONENT, { kept = "used_in paused_at_use" }) -- the world of the last use, and its `ticks_paused` then

local function world_of(component)
  return component.owner and state.worlds[component.owner.world]
end

-- The ticks that its world has sat out since the last use.
local function delay_of(component)
  local world = world_of(component)
  return world and world.number == component.used_in and world.ticks_paused - component.paused_at_use or 0
end

local function inventory_of(self)
  return self.entity and self.entity:GetComponent(InventoryComponent)
end

local function is_at_hand(self, item)
  local inventory = inventory_of(self)
  return not inventory or inventory:Has(item)
end

--- Says what using an item does.
---@param item string
---@param how ItemUse
---@return self
function PlayerItemComponent:Define(item, how)
  local call = components.call_name(self, "Define")
  validators.options(call, USE, how)
  self.items[validators.need(call, validators.text, item)] = how
  return self
end

--- Takes an item in hand.
---@param item string? nil empties the hand
---@return boolean held false, with no change, if the inventory lacks the item
function PlayerItemComponent:Hold(item)
  item = validators.need(components.call_name(self, "Hold"), validators.optional(validators.text), item)
  if item and not is_at_hand(self, item) then return false end
  self.item = item or nil
  return true
end

--- The item in hand.
---@return string? item nil while the hand is empty, or the inventory has run out
function PlayerItemComponent:GetItem()
  return self.item and is_at_hand(self, self.item) and self.item or nil
end

--- Whether `Use` would do anything now.
---@return boolean
function PlayerItemComponent:CanUse()
  return self:GetItem() ~= nil and Sim.Tick() >= self.ready_at + delay_of(records.of(COMPONENT, self, "CanUse"))
end

--- Uses the item in hand.
---@param ... any for the item's `use`, after the entity
---@return boolean used
function PlayerItemComponent:Use(...)
  local call = components.call_name(self, "Use")
  if not self:CanUse() then return false end
  local item, user, inventory = self.item, self.entity, inventory_of(self)
  local how = self.items[item] or {}
  validators.options(call, USE, how)
  self.ready_at = Sim.Tick() + math.floor((how.cooldown or 0) * 60 + 0.5)
  local component = records.of(COMPONENT, self, "Use")
  local world = world_of(component)
  component.used_in, component.paused_at_use = world and world.number, world and world.ticks_paused
  if how.consumed and inventory then
    inventory:Remove(item)
  elseif how.consumed then
    self.item = nil
  end
  if user then Events.Send(user, "ItemUsed", { item = item }) end
  if how.use then how.use(user, ...) end
  return true
end
