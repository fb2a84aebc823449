-- Moves an object's settings and fields part of the way to their targets. Each value is handled as a list of numbers.
local fault = require "core.fault"
local motion = require "entities.motion"
local ordered = require "core.ordered"
local property = require "entities.property"
local spelling = require "core.spelling"
local state = require "core.state"
local tables = require "core.tables"
local validators = require "scripting.validators"

local tweens = {}

local NONE = {}

local function coordinate(key)
  return { check = validators.number, motion = { key }, set = function(record, to) motion.set(record, key, to) end }
end

local COORDINATES = { x = coordinate "x", y = coordinate "y" }

local function settings_of(record)
  return record and record.class and property.with_setters(record.class) or NONE
end

-- Nil for a field, which wins over a setting of its name.
local function spec_of(subject, key)
  local record = state.records[subject]
  if not record or rawget(subject, key) ~= nil then return nil end
  return settings_of(record)[key] or record.id and COORDINATES[key] or nil
end

local function is_continuous(check)
  return check.type == "number" or type(check.type) == "table" and (check.type.parts or check.type.optional == "number")
end

local function numbers_in(value)
  local list = validators.is_plain(value) and tables.is_list(value) and value or { value }
  for index = 1, math.max(#list, 1) do
    if type(list[index]) ~= "number" or list[index] - list[index] ~= 0 then return nil end
  end
  return list
end

local function target_of(call, spec, key, value)
  if not spec then
    return numbers_in(value)
      or fault.raise("%s's %s needs a number or a list of numbers, got %s.", call, key, fault.show(value))
  end
  if not is_continuous(spec.check) then
    fault.raise("%s cannot move %s, which has no values in between. Call %s instead.", call, key, spec.setter)
  end
  local parsed = { spec.check.parse(value) }
  if not parsed[1] then validators.reject(("%s's %s"):format(call, key), spec.check, spec.fix, value) end
  return parsed
end

local function present_value(subject, spec, key)
  if not spec then return subject[key] end
  local record = state.records[subject]
  if not spec.motion then return { spec.get(record) } end
  return tables.map(spec.motion, function(part) return motion.current(record)[part] end)
end

local function start_of(call, subject, spec, key, count)
  local value = present_value(subject, spec, key)
  local numbers = numbers_in(value)
  if numbers and (#numbers == count or spec) then return table.move(numbers, 1, count, 1, {}) end
  local names = tables.copy(subject, tables.copy(settings_of(state.records[subject])))
  fault.raise("%s cannot move %s, which is %s.%s Give it %s to start from.", call, key,
    spec and "not set" or fault.show(value), value == nil and spelling.suggest(key, names) or "",
    count == 1 and "a number" or ("a list of %d numbers"):format(count))
end

--- Raises if a target is bad; and with `starts_now`, if a field has no value to start from.
function tweens.check(call, subject, targets, starts_now)
  for key, value in ordered.pairs(targets) do
    local spec = spec_of(subject, key)
    local to = target_of(call, spec, key, value)
    if starts_now and not spec then start_of(call, subject, spec, key, #to) end
  end
end

local function between(from, to, fraction)
  if fraction == 1 then return table.unpack(to) end
  local values = {}
  for index = 1, #to do values[index] = from[index] + (to[index] - from[index]) * fraction end
  return table.unpack(values)
end

local function set(record, spec, from, to, fraction)
  if fraction >= 0 and fraction <= 1 then return spec.set(record, between(from, to, fraction)) end
  local a, b, c, d = spec.check.parse(between(from, to, fraction))
  if a then return spec.set(record, a, b, c, d) end
  spec.set(record, table.unpack(fraction < 0 and from or to)) -- an overshoot that the setting has no room for
end

--- Puts each key `fraction` of the way to its target. `starts` has where each began, and gains those that it lacks.
function tweens.move(call, subject, targets, starts, fraction)
  for key, value in ordered.pairs(targets) do
    local spec = spec_of(subject, key)
    local to = target_of(call, spec, key, value)
    if #(starts[key] or NONE) ~= #to then starts[key] = start_of(call, subject, spec, key, #to) end
    if spec then
      set(state.records[subject], spec, starts[key], to, fraction)
    elseif type(value) == "table" then
      subject[key] = { between(starts[key], to, fraction) }
    else
      subject[key] = between(starts[key], to, fraction)
    end
  end
end

return tweens
