-- The crossing to the physics. Setters touch records alone, and what they marked crosses in bulk before a step or a
-- spatial query.
local blueprints = require "blueprints"
local groups = require "groups"
local host = require "host"
local motion = require "motion"
local packing = require "packing"
local state = require "state"

local mirror = {}

-- A slot is an entity's row in the host's arrays. It is free again only after the next step, so that nothing that
-- was queued for the old entity reaches a new one. `marked` is what has not crossed yet; its `restyled` is a set of
-- slots, which looks.lua empties.
local function start_empty(restyled)
  state.by_slot, state.slot_count, state.free_slots = {}, 0, {}
  state.marked = { worlds = {}, changed = {}, released = {}, retired = {}, restyled = restyled }
end

start_empty {}

local sleepers -- a byte for each slot, fetched on first use after each step or change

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
  if record._is_changed or not (record.spawned and (record.shapes or record._has_body)) then return end
  local changed = state.marked.changed
  record._is_changed, changed[#changed + 1] = true, record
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

--- Tears the physics down, and forgets every slot.
function mirror.reset()
  local restyled = state.marked.restyled
  for slot = 0, state.slot_count - 1 do restyled[slot] = true end
  start_empty(restyled)
  motion.reset()
  sleepers = nil
  host.reset_physics()
end

function mirror.admit(record)
  motion.reserve(state.slot_count + 1)
  local slot = table.remove(state.free_slots)
  if not slot then slot, state.slot_count = state.slot_count, state.slot_count + 1 end
  record._slot, state.by_slot[slot] = slot, record
end

--- Call when a record has been spawned.
function mirror.enter(record)
  motion.enter(record)
  mirror.reshaped(record)
end

function mirror.release(record)
  motion.leave(record)
  mirror.restyled(record)
  state.by_slot[record._slot] = nil
  table.insert(state.marked.released, record._slot)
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

-- A run of bodies that are alike, as a crowd's are, crosses in one call.
local function send_bodies(changed)
  local slots, body, shapes = {}, nil, nil
  local function send_run()
    if slots[1] then host.set_bodies(packing.pack(slots), body, shapes) end
    slots = {}
  end
  for _, record in ipairs(changed) do
    record._is_changed = nil
    if not record.removed_at then
      record._has_body = record.shapes and true
      if record.shapes then
        local own_body, own_shapes = blueprints.body(record), blueprints.shapes(record)
        if own_body ~= body or own_shapes ~= shapes then send_run() end
        slots[#slots + 1], body, shapes = record._slot, own_body, own_shapes
      else
        host.drop_body(record._slot)
      end
    end
  end
  send_run()
end

local senders = {}

--- For a module to call as it loads. `send` runs once the bodies have crossed, and gives whether it sent anything.
function mirror.on_flush(send)
  table.insert(senders, send)
end

--- Makes the physics agree with the records.
function mirror.flush()
  local marked = state.marked
  if next(marked.worlds) then
    send_worlds(marked.worlds)
    marked.worlds, sleepers = {}, nil
  end
  if marked.released[1] then
    host.release(packing.pack(marked.released))
    table.move(marked.released, 1, #marked.released, #marked.retired + 1, marked.retired)
    marked.released, sleepers = {}, nil
  end
  if motion.settle() then sleepers = nil end
  if marked.changed[1] then
    send_bodies(marked.changed)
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
--- whose numbers left the range, which keep the motion that they had before.
function mirror.step()
  mirror.flush()
  groups.check_names()
  local marked = state.marked
  local began, ended, runaways = host.step(motion.take_pushes())
  if marked.retired[1] then
    table.move(marked.retired, 1, #marked.retired, #state.free_slots + 1, state.free_slots)
    marked.retired = {}
  end
  sleepers = nil

  local lost = {}
  for _, slot in packing.rows(runaways, 1) do lost[#lost + 1] = state.by_slot[slot] end
  return { began = began, ended = ended }, lost
end

return mirror
