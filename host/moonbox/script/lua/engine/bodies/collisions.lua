-- Tells both entities of a pair when they begin to touch, go on touching, and cease to.
local events = require "events"
local hooks = require "hooks"
local ordered = require "ordered"
local packing = require "packing"
local state = require "state"

local collisions = {}

-- A record's `_touching` is the set of records that it has had a begin with, and no end yet.
state.partings = {} -- records, two by two, that are owed an end

local function link(a, b)
  a._touching = a._touching or {}
  a._touching[b] = true
end

local function part(a, b)
  if not (a._touching and a._touching[b]) then return end
  a._touching[b], b._touching[a] = nil, nil
  table.move({ a, b }, 1, 2, #state.partings + 1, state.partings)
end

local leavers = {}

--- For a module to call as it loads. `react` gets each record that has been removed or has lost its body.
function collisions.on_leave(react)
  table.insert(leavers, react)
end

--- Call when a record has been removed, or has lost its body.
function collisions.leave(record)
  if record._touching then
    local others = {}
    for other in next, record._touching do others[#others + 1] = other end
    table.sort(others, ordered.by_creation)
    for _, other in ipairs(others) do part(record, other) end
  end
  for _, react in ipairs(leavers) do react(record) end
end

-- Both hooks, then the message to both entities, then to the listeners that are neither.
local function announce(type, hook, a, b, contact_a, contact_b)
  local first, second = a.object, b.object
  hooks.tell(a, hook, second, contact_a)
  hooks.tell(b, hook, first, contact_b)
  hooks.tell(a, "HandleMessage", { type = type, a = first, b = second, other = second, contact = contact_a })
  hooks.tell(b, "HandleMessage", { type = type, a = first, b = second, other = first, contact = contact_b })
  if events.is_heard(type) then
    events.broadcast({ type = type, a = first, b = second, contact = contact_a }, { [a] = true, [b] = true })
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

--- Where and how hard two entities touch.
---@class Contact
---@field x number           the world point
---@field y number
---@field nx number          the normal, from this entity toward the other
---@field ny number
---@field impulse number     what the solver applied along the normal in this tick, over the whole pair; 0 for a sensor
---@field shape Shape        this entity's
---@field other_shape Shape

local function contact(x, y, nx, ny, impulse, shape, other_shape)
  return { x = x, y = y, nx = nx, ny = ny, impulse = impulse, shape = shape, other_shape = other_shape }
end

-- All are read before any hook runs, since a hook may remove entities and shapes.
local function read_begins(began)
  local begins = {}
  for _, first, second, x, y, nx, ny, impulse, first_shape, second_shape in packing.rows(began, 9) do
    local a, b = state.by_slot[first], state.by_slot[second]
    local shape_a, shape_b = a.shapes[first_shape].object, b.shapes[second_shape].object
    local of_a = contact(x, y, nx, ny, impulse, shape_a, shape_b)
    local of_b = contact(x, y, -nx, -ny, impulse, shape_b, shape_a)
    begins[#begins + 1] = a.order < b.order and { a, b, of_a, of_b } or { b, a, of_b, of_a }
  end
  return begins
end

--- Reads a step's packed rows, and gives the begins and stays for `deliver`.
function collisions.gather(happened)
  for _, first, second in packing.rows(happened.ended, 2) do part(state.by_slot[first], state.by_slot[second]) end
  return read_begins(happened.began)
end

function collisions.deliver(begins)
  collisions.settle()
  for _, begin in ipairs(begins) do
    local a, b = begin[1], begin[2]
    if a._touching and a._touching[b] then
      hooks.tell(a, "OnCollisionStay", b.object, begin[3])
      if not b.removed_at then hooks.tell(b, "OnCollisionStay", a.object, begin[4]) end
    elseif a.shapes and b.shapes and not (a.removed_at or b.removed_at) then
      link(a, b)
      link(b, a)
      announce("CollisionBegin", "OnCollisionBegin", a, b, begin[3], begin[4])
    end
  end
  collisions.settle()
end

return collisions
