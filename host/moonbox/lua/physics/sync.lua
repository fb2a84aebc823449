-- The crossing to the physics. Setters touch records alone, and what they marked crosses in bulk before a step or a
-- spatial query.
local blueprints = require "physics.blueprints"
local changes = require "entities.changes"
local groups = require "physics.groups"
local host = require "core.host"
local joints = require "physics.joints"
local motion = require "entities.motion"
local packing = require "core.packing"
local state = require "core.state"

local sync = {}

local sleepers -- a byte for each slot, fetched on first use after each step or change

--- Tears the physics down.
function sync.reset()
  changes.reset()
  sleepers = nil
  host.reset_physics()
end

local function send_worlds(changed)
  for number, world in ipairs(state.worlds) do
    if changed[number] then
      host.set_world(number, world.gravity_x, world.gravity_y, world.sleeping, world.iterations, world.substeps)
      for _, record in ipairs(groups.refresh(world) and state.entities or {}) do
        if record.world == number then changes.changed(record) end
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

--- Makes the physics agree with the records.
function sync.flush()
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
  if joints.send_changed() then sleepers = nil end
end

--- A byte for each slot, which is 1 if its body sleeps.
function sync.sleepers()
  sync.flush()
  sleepers = sleepers or host.sleepers()
  return sleepers
end

--- Runs the physics for one tick. Gives packed rows of the pairs that began and ended, and a list of the records
--- whose numbers left the range, which keep the motion that they had before.
function sync.step()
  sync.flush()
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

return sync
