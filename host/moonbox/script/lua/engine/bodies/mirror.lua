-- The crossing to the physics. Getters and setters touch records alone; what they marked crosses in bulk before a
-- step or a spatial query, and after a step a record reads its motion from one string, if a script asks for it.
local blueprints = require "blueprints"
local groups = require "groups"
local host = require "host"
local packing = require "packing"
local records = require "records"
local state = require "state"

local mirror = {}

local by_object, ENTITY = state.records, records.ENTITY
local unpack = string.unpack

local ROW_BYTES = 6 * 8

-- A slot is an entity's row in the host's arrays. It is free again only after the next step, so that nothing that
-- was queued for the old entity reaches a new one. `marked` is what has not crossed yet; its `restyled` is a set of
-- slots, which looks.lua empties.
local function start_empty(restyled)
  state.by_slot, state.slot_count, state.free_slots = {}, 0, {}
  state.marked = { worlds = {}, moved = {}, changed = {}, released = {}, retired = {}, torques = {} }
  state.marked.restyled = restyled
end

start_empty {}

local forces, force_count = {}, 0 -- slot, fx, fy, slot, ...
local epoch = 0 -- counts steps; a record's motion is true up to its `_fresh`
local motions -- of all slots, fetched on first use after each step
local sleepers -- a byte for each slot, fetched on first use after each step or change
local reserved = 0 -- slots that the host has room for

local function pull(record)
  motions = motions or host.motions()
  record.angle, record.x, record.y, record.vx, record.vy, record.spin =
    unpack("dddddd", motions, record._slot * ROW_BYTES + 1)
  record._fresh = epoch
end

--- Brings a record's angle, x, y, vx, vy and spin up to date.
function mirror.current(record)
  if record._fresh < epoch then pull(record) end
  return record
end

--- The same from an entity, for the getters that scripts call most.
function mirror.motion_of(entity, method)
  local record = by_object[entity]
  if not (record and record._fresh) then records.reject(ENTITY, entity, method) end
  if record._fresh < epoch then pull(record) end
  return record
end

local function mark(list, flag, record)
  if record[flag] or not record.spawned then return end
  record[flag] = true
  list[#list + 1] = record
end

--- Call before changing a record's motion. Gives the record.
function mirror.moving(record)
  if record._fresh < epoch then pull(record) end
  mark(state.marked.moved, "_is_moved", record)
  return record
end

--- Call when anything of a record but its motion has changed. `noted` is a set while there is a connection.
function mirror.note(record)
  if mirror.noted then mirror.noted[record] = true end
end

function mirror.restyled(record)
  mirror.note(record)
  if record.spawned then state.marked.restyled[record._slot] = true end
end

--- Call when a setting of the body has changed.
function mirror.changed(record)
  mirror.note(record)
  if record.shapes or record._has_body then mark(state.marked.changed, "_is_changed", record) end
end

--- Call when the body's outline or mass may have changed.
function mirror.reshaped(record)
  record._inertia = nil
  mirror.changed(record)
  mirror.restyled(record)
end

function mirror.world_changed(world)
  state.marked.worlds[world.number] = world
end

function mirror.add_force(record, fx, fy)
  local at = force_count
  forces[at + 1], forces[at + 2], forces[at + 3] = record._slot, fx, fy
  force_count = at + 3
end

function mirror.add_torque(record, torque)
  local torques = state.marked.torques
  table.move({ record._slot, torque }, 1, 2, #torques + 1, torques)
end

--- The forces that wait for the next step, as { record, fx, fy, torque } in creation order.
function mirror.pending_pushes()
  local pushes, by_record = {}, {}
  local function add(slot, column, amount)
    local record = state.by_slot[slot]
    if not record then return end
    if not by_record[record] then
      by_record[record] = { record, 0.0, 0.0, 0.0 }
      pushes[#pushes + 1] = by_record[record]
    end
    by_record[record][column] = by_record[record][column] + amount
  end
  for at = 1, force_count, 3 do
    add(forces[at], 2, forces[at + 1])
    add(forces[at], 3, forces[at + 2])
  end
  for at = 1, #state.marked.torques, 2 do add(state.marked.torques[at], 4, state.marked.torques[at + 1]) end
  table.sort(pushes, function(a, b) return a[1].order < b[1].order end)
  return pushes
end

--- Tears the physics down, and forgets every slot.
function mirror.reset()
  local restyled = state.marked.restyled
  for slot = 0, state.slot_count - 1 do restyled[slot] = true end
  start_empty(restyled)
  force_count, motions, sleepers = 0, nil, nil
  host.reset_physics()
end

function mirror.admit(record)
  local slot = table.remove(state.free_slots)
  if not slot then slot, state.slot_count = state.slot_count, state.slot_count + 1 end
  record._slot, record._fresh, state.by_slot[slot] = slot, math.huge, record
end

--- Call when a record has been spawned.
function mirror.enter(record)
  record._fresh = epoch
  mirror.reshaped(mirror.moving(record))
end

function mirror.release(record)
  mirror.restyled(mirror.current(record))
  record._fresh, state.by_slot[record._slot] = math.huge, nil
  table.insert(state.marked.released, record._slot)
end

local function send_motions(moved)
  local rows, at = {}, 0
  for _, record in ipairs(moved) do
    record._is_moved = nil
    if not record.removed_at then
      rows[at + 1], rows[at + 2], rows[at + 3], rows[at + 4] = record._slot, record.angle, record.x, record.y
      rows[at + 5], rows[at + 6], rows[at + 7] = record.vx, record.vy, record.spin
      at = at + 7
    end
  end
  host.move(packing.pack(rows))
end

local function send_worlds(changed)
  for number, world in ipairs(state.worlds) do
    if changed[number] then
      host.set_world(number, world.gravity_x, world.gravity_y, world.sleeping, world.iterations, world.substeps)
      for _, record in ipairs(groups.refresh(world) and state.entities or {}) do
        if record.world == number then mirror.changed(record) end
      end
    end
  end
end

local function send_body(record)
  record._is_changed = nil
  if record.removed_at then return end
  record._has_body = record.shapes and true
  if not record.shapes then return host.drop_body(record._slot) end
  host.set_body(record._slot, blueprints.body(record), blueprints.shapes(record))
end

local senders = {}

--- For a module to call as it loads. `send` runs once the bodies have crossed, and gives whether it sent anything.
function mirror.on_flush(send)
  table.insert(senders, send)
end

--- Makes the physics agree with the records.
function mirror.flush()
  local marked = state.marked
  if reserved < state.slot_count then
    host.reserve(state.slot_count)
    reserved = state.slot_count
  end
  if next(marked.worlds) then
    send_worlds(marked.worlds)
    marked.worlds, sleepers = {}, nil
  end
  if marked.released[1] then
    host.release(packing.pack(marked.released))
    table.move(marked.released, 1, #marked.released, #marked.retired + 1, marked.retired)
    marked.released, sleepers = {}, nil
  end
  if marked.moved[1] then
    send_motions(marked.moved)
    marked.moved, sleepers = {}, nil
  end
  if marked.changed[1] then
    for _, record in ipairs(marked.changed) do send_body(record) end
    marked.changed, sleepers = {}, nil
  end
  for index = 1, #senders do
    if senders[index]() then sleepers = nil end
  end
end

--- A byte for each slot, which is 1 if its body sleeps.
function mirror.sleepers()
  mirror.flush()
  sleepers = sleepers or host.sleepers()
  return sleepers
end

--- Runs the physics for one tick. Gives packed rows of the pairs that began and ended, and a list of the records
--- whose numbers left the range, which keep the motion that a script last saw.
function mirror.step()
  mirror.flush()
  groups.check_names()
  local marked = state.marked
  local began, ended, runaways = host.step(packing.pack(forces, force_count), packing.pack(marked.torques))
  force_count, marked.torques = 0, {}
  table.move(marked.retired, 1, #marked.retired, #state.free_slots + 1, state.free_slots)
  marked.retired = {}
  epoch, motions, sleepers = epoch + 1, nil, nil

  local lost = {}
  for _, slot in packing.rows(runaways, 1) do
    local record = state.by_slot[slot]
    record._fresh, lost[#lost + 1] = epoch, record
  end
  return { began = began, ended = ended }, lost
end

return mirror
