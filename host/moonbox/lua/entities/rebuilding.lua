-- Makes a live entity anew: when a script asks, or when a reload has given its class another kind of parent.
local changes = require "entities.changes"
local components = require "entities.components"
local deep = require "scripting.deep"
local hooks = require "entities.hooks"
local lifecycle = require "entities.lifecycle"
local motion = require "entities.motion"
local property = require "entities.property"
local props = require "entities.props"
local records = require "entities.records"
local tables = require "core.tables"

local rebuilding = {}

local NONE = {}
local MOTION = { "angle", "x", "y", "vx", "vy", "spin" }

local function clear(record)
  for index = #(record.components or NONE), 1, -1 do
    local component = (record.components or NONE)[index]
    if component then components.COMPONENT.remove(component) end
  end
  records.drop_dependants(record)
  for index = #(record.shapes or NONE), 1, -1 do
    local shape = record.shapes[index]
    if shape ~= record.own_shape and not shape.is_laid_out then shape.object:Remove() end
  end
end

-- What its props named, as those things are now: they still win over `initialize`.
local function current_props(record)
  local now, specs = {}, property.all(record.class)
  for key, value in next, record.given or NONE do
    if specs[key] and key ~= "shapes" then
      local values = { specs[key].get(record) }
      now[key] = values[2] ~= nil and values or values[1]
    elseif key ~= "x" and key ~= "y" then
      now[key] = rawget(record.object, key)
    end
    if now[key] == nil and key ~= "x" and key ~= "y" and key ~= "shapes" then now[key] = value end
  end
  return now
end

--- Entity's Rebuild.
function rebuilding.rebuild(record)
  local entity, now, was_spawned = record.object, current_props(record), record.spawned
  local before = tables.copy(motion.current(record))
  clear(record)
  lifecycle.fit(record, record.class, "renew")
  entity:initialize(props.arguments(record))
  props.apply(record, now)
  if was_spawned then
    record._respawning = true
    local _ <close> = setmetatable({}, { __close = function() record._respawning = nil end })
    entity:Spawn()
  end
  if record.removed_at then return end
  for _, key in ipairs(MOTION) do motion.changing(record)[key] = before[key] end
end

--- Gives an entity the body and built-in shape of its class's new ancestors, in place of those that it had.
function rebuilding.refit(record, old_specs)
  local others = tables.map(record.shapes or NONE, function(shape) return shape ~= record.own_shape and shape end)
  if record.own_shape then record.own_shape.removed_at = records.this_tick() end
  record.shapes, record.own_shape = nil, nil
  lifecycle.fit(record, record.class, "equip")
  if record.shapes then table.move(others, 1, #others, #record.shapes + 1, record.shapes) end
  changes.reshaped(record)

  local values = tables.copy(record.given or NONE, props.defaults(record.class))
  local specs, news = property.all(record.class), {}
  for key, value in next, values do
    if specs[key] and specs[key] ~= old_specs[key] then
      news[key] = value
      rawset(record.object, key, nil)
    elseif old_specs[key] and not specs[key] then
      rawset(record.object, key, deep.copy(value))
    end
  end
  hooks.run(record, "defaults", props.apply, record, news)
end

return rebuilding
