-- Removes an entity so that it can come back: the same entity, with its id, components, timers and joints, and with
-- all that its OnRemove took along.
local hooks = require "entities.hooks"
local joints = require "physics.joints"
local lifecycle = require "entities.lifecycle"
local ordered = require "core.ordered"
local records = require "entities.records"
local state = require "core.state"
local sync = require "physics.sync"
local tables = require "core.tables"

local removal = {}

local FIXINGS = { "anchor", "other_anchor", "axis", "span", "rest_angle" } -- what anchors.fix works out
local NONE = {}

local function revive(entity)
  for index, listed in ipairs(state.entities) do
    if listed == entity then table.remove(state.entities, index) end
  end
  entity.removed_at = nil
  for _, shape in ipairs(entity.shapes or NONE) do shape.removed_at = nil end
  lifecycle.reinstate(entity)
  hooks.enlist(entity)
end

local function rejoin(joint, holder)
  local fixed = {}
  for _, key in ipairs(FIXINGS) do fixed[key] = joint[key] end
  holder.object:AddComponent(joint.object)
  for key, value in next, fixed do joint[key] = value end
end

local function is_alive(entity)
  return not entity or not entity.removed_at
end

local function restore(ended, holders)
  sync.flush()
  state.entities = table.move(state.entities, 1, #state.entities, 1, {}) -- others take a list only ever to grow
  for _, record in ipairs(ended) do
    if record.id then revive(record) end
  end
  table.sort(state.entities, ordered.by_creation)
  for _, record in ipairs(ended) do
    local holder = holders[record]
    local can_work = not record.id and is_alive(holder) and is_alive(holder and state.records[record.other])
    if can_work and record.removed_at then
      record.removed_at = nil
      records.start(record)
    elseif can_work and holder and not record.owner then
      rejoin(record, holder)
    end
  end
end

--- Gives the function that undoes it.
function removal.remove(entity)
  local before, holders = records.active(), {}
  for joint in joints.linked:each() do holders[joint] = joint.owner end
  entity.object:Remove()
  local ended = tables.map(before, function(record)
    return (record.removed_at or not (record.id or record._started)) and record
  end)
  return function() restore(ended, holders) end
end

return removal
