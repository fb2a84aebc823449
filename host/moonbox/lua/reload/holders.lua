-- The entities and components that lived as a reload began. There may be very many, so they are listed only on need.
local class = require "scripting.class"
local defaults = require "entities.defaults"
local find_carriers = require "reload.carriers"
local hooks = require "entities.hooks"
local state = require "core.state"

local holders = {}
holders.__index = holders

function holders.new()
  return setmetatable({ newest = state.created }, holders)
end

--- Their records, in order. Some may have been removed since the first call.
function holders:list()
  if not self.records then
    self.records = {}
    for _, record in ipairs(defaults.holders()) do
      if record.order <= self.newest then self.records[#self.records + 1] = record end
    end
  end
  return self.records
end

local function count_by_class(records)
  local counts = {}
  for _, record in ipairs(records) do
    local owner = not record.removed_at and record.class
    while owner do counts[owner], owner = (counts[owner] or 0) + 1, rawget(owner, "super") end
  end
  return counts
end

--- A table of how many are of each class or its subclasses, counted when it is first asked about a class.
function holders:census()
  local counts
  return setmetatable({}, {
    __index = function(_, owner)
      counts = counts or class.is_class(owner) and count_by_class(self:list())
      return counts and counts[owner] or nil
    end,
  })
end

--- Calls `action(record)` for each whose class `applies`.
function holders:each(applies, action)
  local chosen = {}
  for owner in next, class.parts do chosen[owner] = applies(owner) or nil end
  for _, record in ipairs(next(chosen) and self:list() or {}) do
    if chosen[record.class] and not record.removed_at then action(record) end
  end
end

--- What carriers.lua finds, when this is first called.
function holders:carriers()
  self.found = self.found or find_carriers()
  return self.found
end

local function is_own_hook(carriers, name)
  for _, object in ipairs(carriers.objects) do
    if rawget(object, name) then return true end
  end
  return false
end

--- Calls a hook of each whose class `applies`.
function holders:call(name, applies)
  local is_heard = self.records ~= nil -- scripts may have run, and given an entity the hook
  for owner, parts in next, class.parts do
    is_heard = is_heard or (parts.lookup[name] or hooks.nothing) ~= hooks.nothing and applies(owner)
  end
  if not (is_heard or is_own_hook(self:carriers(), name)) then return end
  self:each(applies, function(record) hooks.call(record, name) end)
end

return holders
