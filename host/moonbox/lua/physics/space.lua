-- What is where. Each function tests real shapes, as they stand now, sensors and sleepers too, and gives entities'
-- records in creation order, once each. `world` is a number, or nil for all.
local host = require "core.host"
local layouts = require "core.layouts"
local ordered = require "core.ordered"
local packing = require "core.packing"
local state = require "core.state"
local sync = require "physics.sync"

local space = {}

local function found_by(question, ...)
  sync.flush()
  local found = {}
  for _, slot in packing.rows(question(...), 1) do found[#found + 1] = state.by_slot[slot] end
  table.sort(found, ordered.by_creation)
  return found
end

local function is_in_a_world(record)
  return record.shapes and record.spawned and not record.removed_at
end

function space.near(x, y, radius, world)
  return found_by(host.near, x, y, radius, world)
end

function space.at(x, y, world)
  return found_by(host.near, x, y, 0, world)
end

--- The box is given by any two opposite corners.
function space.in_box(x1, y1, x2, y2, world)
  return found_by(host.in_box, math.min(x1, x2), math.min(y1, y2), math.max(x1, x2), math.max(y1, y2), world)
end

--- Two static bodies never touch, nor do two that groups, a joint or a one-way shape let through each other.
function space.touching(record)
  return is_in_a_world(record) and found_by(host.touching, record._slot) or {}
end

--- The solid contacts of the last step, as { other, x, y, nx, ny }. The normal points toward `other`, a record.
function space.contacts(record)
  local list = {}
  if not is_in_a_world(record) then return list end
  sync.flush()
  for _, contact in layouts.rows(layouts.Touch, host.contacts(record._slot)) do
    local at = #list + 1
    contact.other = state.by_slot[contact.other]
    while at > 1 and list[at - 1].other.order > contact.other.order do at = at - 1 end
    table.insert(list, at, contact)
  end
  return list
end

function space.is_sleeping(record)
  return is_in_a_world(record) and sync.sleepers():byte(record._slot + 1) == 1 or false
end

--- The nearest record that a ray enters and that `accepts(record)`, and the hit.
function space.cast(world, x1, y1, x2, y2, accepts)
  sync.flush()
  for _, hit in layouts.rows(layouts.Hit, host.along(world, x1, y1, x2, y2)) do
    local record = state.by_slot[hit.slot]
    hit.slot = nil
    if accepts(record) then return record, hit end
  end
end

return space
