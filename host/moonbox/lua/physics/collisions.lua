-- Tells both entities of a pair when they begin to touch, go on touching, and cease to.
local events = require "entities.events"
local hearing = require "entities.hearing"
local hooks = require "entities.hooks"
local host = require "core.host"
local layouts = require "core.layouts"
local lifecycle = require "entities.lifecycle"
local ordered = require "core.ordered"
local records = require "entities.records"
local state = require "core.state"

local collisions = {}

-- The set of records that an entity has had a begin with, and no end yet. facts.lua keeps the pairs.
records.declare(records.ENTITY, { derived = "_touching" })

local HEARS, MESSAGE, NEEDS_CONTACT = hearing.BY_HOOK, hearing.MESSAGES, hearing.CONTACTS
local unpack = string.unpack

local Contact, PAIR_BYTES = layouts.Contact, 2 * 8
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

-- A step's `touches` has four items for each pair that began or stays: two records, then what each is told of it.
-- A contact is made only for a side that would look at it, so a crowd that only counts its hits makes no tables.
local function contact(touches, at, side, is_wanted)
  local known, record = touches[at + 2 + side], touches[at + side]
  if known or not is_wanted and (record._hears or 0) & NEEDS_CONTACT == 0 then return known or nil end
  local other = touches[at + 1 - side]
  touches.details = touches.details or host.contact_details()
  known = Contact.read(touches.details, at // 4 * Contact.size + 1)
  local own, others = known.shape, known.other_shape
  if record._slot > other._slot then known.nx, known.ny, own, others = -known.nx, -known.ny, others, own end
  own, others = (record.shapes or NONE)[own] or NONE, (other.shapes or NONE)[others] or NONE
  known.shape, known.other_shape = own.object, others.object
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

--- Delivers the ends that are owed, and those that they cause.
function collisions.settle()
  while state.partings[1] do
    local owed = state.partings
    state.partings = {}
    for at = 1, #owed, 2 do
      announce("CollisionEnd", "OnCollisionEnd", owed[at], owed[at + 1])
    end
  end
end

--- Reads a step's packed rows, and gives the touches for `deliver`.
--- All are read before any hook runs, since a hook may remove entities and shapes.
function collisions.gather(happened)
  local by_slot, ended, began = state.by_slot, happened.ended, happened.began
  for from = 1, #ended, PAIR_BYTES do
    local first, second = unpack("i8i8", ended, from)
    local a, b = by_slot[first], by_slot[second]
    if unlink(a, b) and ((a._hears or 0) | (b._hears or 0)) & hearing.ENDS ~= 0 then owe_end(a, b) end
  end
  local touches, at = {}, 1
  for from = 1, #began, PAIR_BYTES do
    local first, second = unpack("i8i8", began, from)
    local a, b = by_slot[first], by_slot[second]
    if a.order > b.order then a, b = b, a end
    touches[at], touches[at + 1], touches[at + 2], touches[at + 3] = a, b, false, false
    if ((a._hears or 0) | (b._hears or 0)) & NEEDS_CONTACT ~= 0 then
      contact(touches, at, 0)
      contact(touches, at, 1)
    end
    at = at + 4
  end
  return touches
end

function collisions.deliver(touches)
  collisions.settle()
  for at = 1, #touches, 4 do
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

return collisions
