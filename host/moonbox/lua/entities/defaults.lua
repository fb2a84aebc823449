-- Brings live entities and components into line with defaults that have been edited.
local class = require "scripting.class"
local deep = require "scripting.deep"
local hooks = require "entities.hooks"
local library = require "scripting.library"
local ordered = require "core.ordered"
local property = require "entities.property"
local props = require "entities.props"
local records = require "entities.records"
local validators = require "scripting.validators"

local defaults = {}

local MOTION = { pos = true, angle = true, velocity = true, angular_velocity = true }

local equal, is_plain = deep.equal, validators.is_plain

-- Key by key inside tables, and item by item inside lists. Gives whether anything changed.
local function update_field(holder, key, before, after, merge_list, path, depth)
  local live = rawget(holder, key)
  if not (is_plain(live) and is_plain(before) and is_plain(after)) or depth > 20 then
    if not equal(live, before) or equal(before, after) then return false end
    library.rawset(holder, key, deep.copy(after))
    return true
  end
  if equal(before, after) then return false end
  path = type(key) == "string" and key or path .. "[]"
  local function update_inner(inner, was, is) return update_field(live, inner, was, is, merge_list, path, depth + 1) end
  local changed = merge_list(path, before, after, live, deep.copy, update_inner)
  local is_list = changed ~= nil
  for _, inner in ipairs(deep.keys(before, after)) do
    local is_item = is_list and math.type(inner) == "integer" and inner > 0
    changed = not is_item and update_inner(inner, before[inner], after[inner]) or changed
  end
  return changed or false
end

local function has_setting(record, spec, default)
  local values = { spec.get(record) }
  if default == nil then
    if record.id and MOTION[spec.key] then return values[1] == 0 and (values[2] or 0) == 0 end
    return rawget(record, spec.key) == nil and not (record.own_shape and rawget(record.own_shape, spec.key))
  end
  if spec.resolve then return select(2, pcall(spec.resolve, record, default)) == (values[1] or false) end
  for index, parsed in ipairs { spec.check.parse(default) } do
    if not equal(parsed, values[index] or false) then return equal(default, values[1]) end
  end
  return true
end

local function update(record, key, before, after, merge_list)
  local object, spec = record.object, property.all(record.class)[key]
  if record.id and (key == "x" or key == "y") then
    local x, y = object:GetPos()
    if (key == "x" and x or y) ~= (before or 0) then return false end
    object:SetPos(key == "x" and (after or 0) or x, key == "y" and (after or 0) or y)
  elseif record.id and key == "slots" then
    record.slots = after
  elseif not spec then
    return update_field(object, key, before, after, merge_list, "", 0)
  elseif not has_setting(record, spec, before) then
    return false
  elseif after ~= nil then
    hooks.run(record, spec.setter, object[spec.setter], object, deep.copy(after))
  elseif record.id and MOTION[key] then
    spec.set(record, 0.0, 0.0)
  else
    spec.set(record, nil)
  end
  return true
end

--- A copy of each class's merged defaults.
function defaults.snapshot()
  local all = {}
  for owner in next, class.parts do all[owner] = deep.copy(props.defaults_if_any(owner)) end
  return all
end

--- The living entities and their components, in order.
function defaults.instances()
  local list = {}
  for _, record in ipairs(records.living()) do
    list[#list + 1] = record
    if record.components then table.move(record.components, 1, #record.components, #list + 1, list) end
  end
  return list
end

--- The keys in which two tables of defaults differ.
function defaults.changed_keys(before, after)
  local keys = {}
  for _, key in ipairs(deep.keys(before, after)) do keys[key] = not equal(before[key], after[key]) or nil end
  return ordered.keys(keys)
end

local function is_the_servers(record, key)
  return record.shared_fields and record.shared_fields[key] ~= nil or record.remote and property.all(record.class)[key]
end

--- Updates those of `instances` that did not get a changed key in their props and still have its old default.
--- `before` and `after` are snapshots. Calls `count(class, key, was_updated)` for each key of each instance.
--- `merge_list` is from reload/default_lists.lua.
function defaults.spread(instances, before, after, merge_list, count)
  local keys = {}
  for _, record in ipairs(instances) do
    local owner = record.class
    keys[owner] = keys[owner] or defaults.changed_keys(before[owner], after[owner] or before[owner])
    for _, key in ipairs(keys[owner]) do
      local is_free = not record.removed_at and not (record.given and record.given[key] ~= nil)
      local updated = is_free and not is_the_servers(record, key)
        and update(record, key, before[owner][key], after[owner][key], merge_list)
      if count then count(owner, key, updated) end
    end
  end
end

return defaults
