--- Named numbers within limits. A change sends the entity "StatChanged", with `stat`, `value` and `old`.
local components = require "engine.entities.components"
local fault = require "engine.core.fault"
local spelling = require "engine.core.spelling"
local validators = require "engine.scripting.validators"

---@class PlayerStatComponent: Component
---@field stats table<string, { value: number?, min: number?, max: number? }> as `Define` takes them
PlayerStatComponent = class("PlayerStatComponent", Component)

PlayerStatComponent.defaults = { stats = { health = { max = 100 } } }

local BOUND = { needs = "a number", parse = validators.range("", -math.huge, math.huge).parse }
local STAT = { value = validators.number, min = BOUND, max = BOUND }

local function limits(stat)
  return stat.min or 0, stat.max or math.huge
end

local function clamped(stat, value)
  local min, max = limits(stat)
  return math.min(math.max(value, min), max)
end

local function value_of(stat)
  return clamped(stat, stat.value or stat.max ~= math.huge and stat.max or 0)
end

local function check(call, stat)
  validators.options(call, STAT, stat)
  local min, max = limits(stat)
  if min > max then fault.raise("%s needs a min that is not above the max, got %s and %s.", call, min, max) end
end

local function find(self, method, name)
  local call = components.call_name(self, method)
  local stat = self.stats[validators.need(call, validators.text, name)] or fault.raise("%s knows no stat %s.%s", call,
    fault.show(name), spelling.nearest(name, self.stats) and spelling.suggest(name, self.stats) or " Define it first.")
  check(call, stat)
  return stat
end

-- The table may be one that a script gave to several components, so it is replaced, not changed.
local function replace(self, name, stat)
  local stats = { [name] = stat }
  for key, other in pairs(self.stats) do stats[key] = stats[key] or other end
  self.stats = stats
end

--- Adds a stat, or starts it again. `min` is 0 unless given, and `value` is `max` if there is one.
---@param name string
---@param stat? { value: number?, min: number?, max: number? }
---@return self
function PlayerStatComponent:Define(name, stat)
  local call = components.call_name(self, "Define")
  validators.need(call, validators.text, name)
  stat = stat or {}
  check(call, stat)
  replace(self, name, { value = stat.value, min = stat.min, max = stat.max })
  return self
end

--- Whether it has a stat of this name.
---@param name string
---@return boolean
function PlayerStatComponent:Has(name) return self.stats[name] ~= nil end

--- A stat's value.
---@param name string
---@return number
function PlayerStatComponent:Get(name) return value_of(find(self, "Get", name)) end

--- The least and the most that a stat can be.
---@param name string
---@return number min, number max
function PlayerStatComponent:GetLimits(name) return limits(find(self, "GetLimits", name)) end

local function change(self, name, stat, wanted, min, max)
  local old, new = value_of(stat), { min = min or stat.min, max = max or stat.max }
  new.value = clamped(new, wanted)
  replace(self, name, new)
  if self.entity and new.value ~= old then
    Events.Send(self.entity, "StatChanged", { stat = name, value = new.value, old = old })
  end
  return self
end

--- A value past a limit stops at it.
---@param name string
---@param value number
---@return self
function PlayerStatComponent:Set(name, value)
  local stat = find(self, "Set", name)
  return change(self, name, stat, validators.need(components.call_name(self, "Set"), validators.number, value))
end

--- Changes a stat by an amount, within its limits.
---@param name string
---@param amount number negative to take away
---@return self
function PlayerStatComponent:Add(name, amount)
  local stat = find(self, "Add", name)
  return change(self, name, stat, value_of(stat) + validators.need(components.call_name(self, "Add"), validators.number,
    amount))
end

--- Moves the limits, and the value with them if it must.
---@param name string
---@param min number
---@param max number
---@return self
function PlayerStatComponent:SetLimits(name, min, max)
  local stat = find(self, "SetLimits", name)
  check(components.call_name(self, "SetLimits"), { min = min or false, max = max or false })
  return change(self, name, stat, value_of(stat), min, max)
end
