-- Query:Set, which changes every match or none.
local changes = require "entities.changes"
local columns = require "query.columns"
local deep = require "scripting.deep"
local fault = require "core.fault"
local hooks = require "entities.hooks"
local motion = require "entities.motion"
local ordered = require "core.ordered"
local property = require "entities.property"
local props = require "entities.props"
local sprites = require "render.sprites"
local tables = require "core.tables"
local validators = require "scripting.validators"

local RESERVED = { x = validators.number, y = validators.number, slots = validators.count }
local FIXED = { id = true, class = true }
local HIDDEN = { vx = "velocity = { vx, vy }", vy = "velocity = { vx, vy }" }

-- Raises if an entity with these settings would refuse a value. Gives whether a setter has to run.
local function check(owner, specs, values)
  local uses_setter = false
  for key, value in ordered.pairs(values) do
    local spec, call = specs[key], ("Query:Set's %s"):format(key)
    local validator = spec and spec.check or RESERVED[key]
    if validator and validator.parse(value) == nil then validators.reject(call, validator, spec and spec.fix, value) end
    if spec and key == "sprite" and type(value) == "string" then sprites.load(call, value, owner) end
    uses_setter = uses_setter or validator ~= nil
  end
  return uses_setter
end

local function check_keys(values)
  if not validators.is_plain(values) then
    validators.reject("Query:Set", { needs = "a table such as { hp = 10 }" }, nil, values)
  end
  for key in ordered.pairs(values) do
    if type(key) ~= "string" then
      validators.reject("Query:Set", { needs = "named keys, as in { hp = 10 }" }, nil, key)
    end
    if FIXED[key] then fault.raise("Query:Set cannot change an entity's %s. Create another entity.", key) end
    if HIDDEN[key] then fault.warn("Set " .. key, "%s becomes a plain field. To move, set %s.", key, HIDDEN[key]) end
  end
end

-- A record's derived keys stay, since they tell of the physics as it is now.
local function restore(before, subject, derived)
  for _, keys in ipairs { subject, before[subject] } do
    for key in next, keys do
      if not (derived and derived[key]) then rawset(subject, key, before[subject][key]) end
    end
  end
end

-- A class's own setter may refuse a value that passed the check. Then those that were changed are put back.
local EDIT = {
  __close = function(edit)
    if edit.done then return end
    for _, record in ipairs(edit) do
      if not record.removed_at then
        motion.changing(record)
        restore(edit.before, record.object)
        restore(edit.before, record, record.family.derived)
        if record.shapes then restore(edit.before, record.shapes) end
        for _, shape in ipairs(record.shapes or {}) do restore(edit.before, shape, shape.family.derived) end
        changes.reshaped(record)
        hooks.enlist(record)
      end
    end
  end,
}

local function note(edit, record)
  edit[#edit + 1] = motion.current(record)
  for _, subject in ipairs { record, record.object, record.shapes } do edit.before[subject] = tables.copy(subject) end
  for _, shape in ipairs(record.shapes or {}) do edit.before[shape] = tables.copy(shape) end
end

-- Each entity gets its own copy of a plain table, as with defaults.
local function apply(record, values)
  local own, lent, chosen = {}, columns.lent_settings(record), {}
  for key, value in next, values do
    if lent[key] then
      chosen[#chosen + 1] = lent[key]
    else
      own[key] = validators.is_plain(value) and deep.copy(value) or value
    end
  end
  props.apply(record, own)
  for _, spec in ipairs(property.sort(chosen)) do record.object[spec.setter](record.object, values[spec.key]) end
  hooks.enlist(record)
end

--- Applies props to the records, and gives how many they were.
return function(matches, values)
  check_keys(values)
  local checked, may_fail = {}, false
  for _, record in ipairs(matches) do
    local own, lent = property.all(record.class), columns.lent_settings(record)
    if not checked[own] then may_fail = check(record.class, own, values) or may_fail end
    if not checked[lent] then may_fail = check(record.class, lent, values) or may_fail end
    checked[own], checked[lent] = true, true
  end

  local edit <close> = setmetatable({ before = {} }, EDIT)
  local count = 0
  for _, record in ipairs(matches) do
    if not record.removed_at then
      if may_fail then note(edit, record) end
      apply(record, values)
      count = count + 1
    end
  end
  edit.done = true
  return count
end
