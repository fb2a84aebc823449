-- What is where. Each function tests real shapes, as they stand now, sensors and sleepers too, and gives entities'
-- records in creation order, once each. `world` is a number, or nil for all.
local kernel = require "core.kernel"
local layouts = require "core.layouts"
local packing = require "core.packing"
local state = require "core.state"
local sync = require "physics.sync"

local space = {}

local calls, take, unpack = kernel.calls, kernel.take, table.unpack
local HIT, at = layouts.Hit.size, layouts.Hit.at
local SLOT, X, Y, NX, NY, FRACTION = at.slot, at.x, at.y, at.nx, at.ny, at.fraction

local MOST_PRESIZED = 256 -- a list that is made at its size need not grow, but its items must fit on the stack

local function found_by(question, ...)
  sync.flush()
  local slots, count = take("RESULTS", question(...))
  local found, by_slot = { unpack(slots, 1, count < MOST_PRESIZED and count or MOST_PRESIZED) }, state.by_slot
  for index = 1, count do found[index] = by_slot[slots[index]] end
  return found
end

local function is_in_a_world(record)
  return record.shapes and record.spawned and not record.removed_at
end

function space.near(x, y, radius, world)
  return found_by(calls.kernel_near, world or 0, x, y, radius)
end

function space.at(x, y, world)
  return space.near(x, y, 0, world)
end

--- The box is given by any two opposite corners.
function space.in_box(x1, y1, x2, y2, world)
  return found_by(calls.kernel_in_box, world or 0, x1, y1, x2, y2)
end

--- Two static bodies never touch, nor do two that groups, a joint or a one-way shape let through each other.
function space.touching(record)
  return is_in_a_world(record) and found_by(calls.kernel_touching, record._slot) or {}
end

--- For each record, a list of its solid contacts in the last step, as { other, x, y, nx, ny }. The normal points away
--- from `other`, a record. They overwrite `lists`, if that is given, down to its items.
function space.contacts(records, lists)
  local slots = {}
  for index = 1, #records do slots[index] = is_in_a_world(records[index]) and records[index]._slot or -1 end
  sync.flush()
  local hits, row = take("RESULTS", calls.kernel_contacts(packing.pack(slots), #slots)), 1
  lists = lists or {}
  for index = 1, #records do
    local list, count = lists[index] or {}, hits[row] | 0
    lists[index], row = list, row + 1
    for place = 1, count do
      local contact = list[place] or {}
      list[place], contact.other = contact, state.by_slot[hits[row + SLOT]]
      contact.x, contact.y, contact.nx, contact.ny = hits[row + X], hits[row + Y], hits[row + NX], hits[row + NY]
      row = row + HIT
    end
    for place = #list, count + 1, -1 do list[place] = nil end
  end
  return lists
end

function space.is_sleeping(record)
  if not is_in_a_world(record) then return false end
  sync.flush()
  return calls.kernel_is_sleeping(record._slot) == 1
end

--- The nearest record that a ray enters and that `accepts(record, context)`, and the hit. Given a list as `all`, it
--- puts every such hit there instead.
function space.cast(world, x1, y1, x2, y2, accepts, context, radius, all)
  sync.flush()
  local hits, size = take("RESULTS", calls.kernel_cast(world, x1, y1, x2, y2, radius or 0))
  for row = 1, size, HIT do
    local record = state.by_slot[hits[row + SLOT]]
    if accepts(record, context) then
      local hit = {
        entity = record.object,
        x = hits[row + X], y = hits[row + Y], nx = hits[row + NX], ny = hits[row + NY], fraction = hits[row + FRACTION],
      }
      if not all then return record, hit end
      all[#all + 1] = hit
    end
  end
end

return space
