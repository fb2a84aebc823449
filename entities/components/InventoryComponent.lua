--- Counts of named items, in a limited number of stacks.
--- A change sends the entity "InventoryChanged", with `item`, `count` and `old`.
local components = require "engine.entities.components"
local fault = require "engine.core.fault"
local validators = require "engine.scripting.validators"

---@class InventoryComponent: Component
---@field stack_sizes table<string, integer> for the items that stack otherwise
InventoryComponent = class("InventoryComponent", Component)

-- `contents` lists { item, count } in the order of arrival.
InventoryComponent.defaults = { stack_sizes = {}, contents = {} }

local CAPACITY, STACK_SIZE = validators.whole(0, 100000), validators.whole(1, 1000000000)

local declare = require("engine.entities.property").of(InventoryComponent, components.COMPONENT)

declare("capacity", {
  check = CAPACITY, default = 10, field = true, doc = "How many stacks it holds. Lowering it throws nothing away.",
})
declare("stack_size", { check = STACK_SIZE, default = 99, field = true, doc = "How many of an item make a stack." })

local function size_of(self, item)
  return validators.need(("The stack size of %s"):format(fault.show(item)), STACK_SIZE,
    self.stack_sizes[item] or self.stack_size)
end

local function find(self, item)
  for index, entry in ipairs(self.contents) do
    if entry.item == item then return entry.count, index end
  end
  return 0, #self.contents + 1
end

local function store(self, item, count)
  local old, index = find(self, item)
  if count == old then return end
  if count == 0 then table.remove(self.contents, index) else self.contents[index] = { item = item, count = count } end
  if self.entity then Events.Send(self.entity, "InventoryChanged", { item = item, count = count, old = old }) end
end

local function need(self, method, item, count)
  local call = components.call_name(self, method)
  return validators.need(call, validators.text, item),
    validators.need(call, validators.count, count == nil and 1 or count)
end

--- How many of an item it holds.
---@param item string
---@return integer
function InventoryComponent:Count(item) return (find(self, need(self, "Count", item))) end

--- Whether it holds enough of an item.
---@param item string
---@param count? integer 1 unless given
---@return boolean
function InventoryComponent:Has(item, count)
  item, count = need(self, "Has", item, count)
  return find(self, item) >= count
end

--- How many more of an item would fit.
---@param item string
---@return integer
function InventoryComponent:RoomFor(item)
  local size, free = size_of(self, need(self, "RoomFor", item)), self.capacity
  for _, entry in ipairs(self.contents) do free = free - math.ceil(entry.count / size_of(self, entry.item)) end
  return math.max(free, 0) * size + -find(self, item) % size
end

--- Fills the item's last stack, and then new ones.
---@param item string
---@param count? integer 1 unless given
---@return integer added fewer than `count` if it filled up
function InventoryComponent:Add(item, count)
  item, count = need(self, "Add", item, count)
  local added = math.min(count, self:RoomFor(item))
  store(self, item, find(self, item) + added)
  return added
end

--- Takes all of `count`, or none if it has too few.
---@param item string
---@param count? integer 1 unless given
---@return boolean taken
function InventoryComponent:Remove(item, count)
  item, count = need(self, "Remove", item, count)
  local left = find(self, item) - count
  if left >= 0 then store(self, item, left) end
  return left >= 0
end

--- What it holds, stack by stack.
---@return { item: string, count: integer }[]
function InventoryComponent:GetStacks()
  local stacks = {}
  for _, entry in ipairs(self.contents) do
    local size = size_of(self, entry.item)
    for left = entry.count, 1, -size do stacks[#stacks + 1] = { item = entry.item, count = math.min(left, size) } end
  end
  return stacks
end
