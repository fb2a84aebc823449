-- Tells both entities of a pair when they begin to touch, go on touching, and cease to.
local events = require "entities.events"
local hearing = require "entities.hearing"
local hooks = require "entities.hooks"
local kernel = require "core.kernel"
local layouts = require "core.layouts"
local lifecycle = require "entities.lifecycle"
local ordered = require "core.ordered"
local pausing = require "entities.pausing"
local records = require "entities.records"
local state = require "core.state"

local collisions = {}

-- The set of records that an entity has had a begin with, and no end yet. facts.lua keeps the pairs.
records.declare(records.ENTITY, { derived = "_touching" })

local HEARS, MESSAGE, NEEDS_CONTACT = hearing.BY_HOOK, hearing.MESSAGES, hearing.CONTACTS

local EVENTS, at_field = kernel.arrays.EVENTS, layouts.Event.at
local NONE = {}

local function link(a, b)
  local touching = a._touching
  if touching then touching[b] = true else a._touching = { [b] = true } end
end

local function unlink(a, b)
  local touching = a._touching
  if not (touching and touching[b]) then return false end
  touching[b], b._touching[a] = nil, nil
  return true
end

local function owe_end(a, b)
  local partings = state.partings
  local count = #partings
  partings[count + 1], partings[count + 2] = a, b
end

lifecycle.on_leave(function(record)
  if not record._touching then return end
  for _, other in ipairs(ordered.records(record._touching)) do
    unlink(record, other)
    owe_end(record, other)
  end
end)

--- Where and how hard two entities touch.
---@class Contact
---@field x number           the world point
---@field y number
---@field nx number          the normal, from this entity toward the other
---@field ny number
---@field impulse number     what the solver applied along the normal in this tick, over the whole pair; 0 for a sensor
---@field shape Shape        this entity's
---@field other_shape Shape

-- A step's `touches` has five items for each pair that began or stays: two records, the older first, what each is told
-- of it, and where its event lies. A contact is made only for a side that would look at it, so a crowd that only counts
-- its hits makes no tables.
local function contact(touches, at, side, is_wanted)
  local known, record = touches[at + 2 + side], touches[at + side]
  if known or not is_wanted and (record._hears or 0) & NEEDS_CONTACT == 0 then return known or nil end
  local other, row, sign = touches[at + 1 - side], touches[at + 4], 1 - 2 * side
  local own, others = EVENTS[row + at_field.shape], EVENTS[row + at_field.other_shape]
  if side == 1 then own, others = others, own end
  own, others = (record.shapes or NONE)[own] or NONE, (other.shapes or NONE)[others] or NONE
  known = {
    x = EVENTS[row + at_field.x], y = EVENTS[row + at_field.y], impulse = EVENTS[row + at_field.impulse],
    nx = sign * EVENTS[row + at_field.nx], ny = sign * EVENTS[row + at_field.ny],
    shape = own.object, other_shape = others.object,
  }
  touches[at + 2 + side] = known
  return known
end

local function tell_message(record, type, a, b, its_contact)
  local other = rawequal(record.object, a) and b or a
  hooks.tell(record, "HandleMessage", { type = type, a = a, b = b, other = other, contact = its_contact })
end

-- Both hooks, then the message to both entities, then to the listeners that are neither. An end has no `touches`.
local function announce(type, hook, a, b, touches, at)
  local first, second, bit = a.object, b.object, HEARS[hook]
  if (a._hears or 0) & bit ~= 0 then hooks.tell(a, hook, second, touches and contact(touches, at, 0)) end
  if (b._hears or 0) & bit ~= 0 then hooks.tell(b, hook, first, touches and contact(touches, at, 1)) end
  if (a._hears or 0) & MESSAGE ~= 0 then tell_message(a, type, first, second, touches and contact(touches, at, 0)) end
  if (b._hears or 0) & MESSAGE ~= 0 then tell_message(b, type, first, second, touches and contact(touches, at, 1)) end
  if events.is_heard(type) then
    local msg = { type = type, a = first, b = second, contact = touches and contact(touches, at, 0, true) }
    events.broadcast(msg, { [a] = true, [b] = true })
  end
end

--- Delivers the ends that are owed, and those that they cause. Those of a paused world stay owed.
function collisions.settle()
  if not state.partings[1] then return end
  local waiting = {}
  while state.partings[1] do
    local owed = state.partings
    state.partings = {}
    for at = 1, #owed, 2 do
      if pausing.is_any and (pausing.holds(owed[at]) or pausing.holds(owed[at + 1])) then
        table.move(owed, at, at + 1, #waiting + 1, waiting)
      else
        announce("CollisionEnd", "OnCollisionEnd", owed[at], owed[at + 1])
      end
    end
  end
  state.partings = waiting
end

function collisions.note_end(a, b)
  if unlink(a, b) and ((a._hears or 0) | (b._hears or 0)) & hearing.ENDS ~= 0 then owe_end(a, b) end
end

--- Adds the pair of an event to the `touches` for `deliver`.
function collisions.note_touch(touches, a, b, row)
  local at = #touches + 1
  touches[at], touches[at + 1], touches[at + 2], touches[at + 3], touches[at + 4] = a, b, false, false, row
  if ((a._hears or 0) | (b._hears or 0)) & NEEDS_CONTACT == 0 then return end
  contact(touches, at, 0)
  contact(touches, at, 1)
end

function collisions.deliver(touches)
  collisions.settle()
  for at = 1, #touches, 5 do
    local a, b = touches[at], touches[at + 1]
    hooks.refresh() -- the last pair's hooks may have changed a class
    if a._touching and a._touching[b] then
      hooks.tell(a, "OnCollisionStay", b.object, contact(touches, at, 0))
      if not b.removed_at then hooks.tell(b, "OnCollisionStay", a.object, contact(touches, at, 1)) end
    elseif a.shapes and b.shapes and not (a.removed_at or b.removed_at) then
      link(a, b)
      link(b, a)
      announce("CollisionBegin", "OnCollisionBegin", a, b, touches, at)
    end
  end
  collisions.settle()
end

--- Of some records, those that touch, two by two, the older first.
function collisions.touching_pairs(active)
  local pairs_found = {}
  for _, record in ipairs(active) do
    for _, other in ipairs(ordered.records(record._touching or NONE)) do
      if other.order > record.order then table.move({ record, other }, 1, 2, #pairs_found + 1, pairs_found) end
    end
  end
  return pairs_found
end

return collisions
