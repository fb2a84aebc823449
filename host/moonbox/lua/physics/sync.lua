-- The crossing to the physics. Setters touch records alone, and what they marked crosses in bulk before a step or a
-- spatial query.
local blueprints = require "physics.blueprints"
local changes = require "entities.changes"
local collisions = require "physics.collisions"
local groups = require "physics.groups"
local joints = require "physics.joints"
local kernel = require "core.kernel"
local layouts = require "core.layouts"
local motion = require "entities.motion"
local packing = require "core.packing"
local records = require "entities.records"
local scale = require "physics.scale"
local sizes = require "physics.sizes"
local state = require "core.state"
local tables = require "core.tables"

local sync = {}

local calls = kernel.calls
local NO_BODY = layouts.BodyDef.pack { type = layouts.BodyType.NONE }

--- Tears the physics down.
function sync.reset()
  changes.reset()
  joints.reset()
  calls.kernel_reset()
end

local function send_worlds(changed)
  for number, world in ipairs(state.worlds) do
    if changed[number] then
      calls.kernel_set_world(layouts.WorldDef.pack {
        number = number, gravity = { world.gravity_x, world.gravity_y }, sleeping = world.sleeping,
        iterations = world.iterations, substeps = world.substeps, pixel = scale.pixel(number), paused = world.standing,
      })
      for _, record in ipairs(groups.refresh(world) and state.entities or {}) do
        if record.world == number then changes.changed(record) end
      end
    end
  end
end

--- For a Tilemap: adds the sections that have changed to a list of strings, and gives how many it has in all.
function sync.add_sections(_rows, _record) end

local function send_bodies(changed)
  local rows, sections, placement = {}, {}, {}
  for index = 1, #changed do
    local record = changed[index]
    record._is_changed = nil
    if not record.removed_at then
      record._has_body = record.shapes and true
      placement.slot, placement.order = record._slot, record.order
      placement.sections = record.map_text and record.shapes and sync.add_sections(sections, record)
      rows[#rows + 1] = layouts.Placement.pack(placement)
      if record.shapes then blueprints.add(rows, record) else rows[#rows + 1] = NO_BODY end
      sizes.note(record)
    end
  end
  local packed = table.concat(rows) .. table.concat(sections)
  calls.kernel_set_bodies(packed, #packed)
end

--- Makes the physics agree with the records.
function sync.flush()
  local marked = state.marked
  if next(marked.worlds) then
    send_worlds(marked.worlds)
    marked.worlds = {}
  end
  motion.settle()
  if marked.released[1] then
    calls.kernel_release(packing.pack(marked.released), #marked.released)
    table.move(marked.released, 1, #marked.released, #marked.retired + 1, marked.retired)
    marked.released = {}
  end
  if marked.changed[1] then
    send_bodies(marked.changed)
    marked.changed = {}
  end
  joints.send_changed()
end

--- Runs the physics for one tick. Gives an array of layouts.Event, and how many numbers are in it.
function sync.step()
  sync.flush()
  groups.check_names()
  sizes.check()
  local size, marked = calls.kernel_step(state.tick, motion.take_pushes()), state.marked
  if marked.retired[1] then
    table.move(marked.retired, 1, #marked.retired, #state.free_slots + 1, state.free_slots)
    marked.retired = {}
  end
  return kernel.take("EVENTS", size)
end

--- For worlds that have just been built anew. `touching` has the slots of the pairs that have had their begin.
function sync.resume(touching)
  sync.flush()
  calls.kernel_resume(packing.pack(touching), #touching, state.tick)
end

--- Builds the bodies and joints anew. Each keeps its slot or id.
function sync.rebuild()
  calls.kernel_reset()
  for _, world in ipairs(state.worlds) do changes.world_changed(world) end
  for _, record in ipairs(records.living()) do
    record._solids = nil -- a map's sections must all cross again
    changes.changed(record)
  end
  motion.resend()
  joints.resend()
  sync.flush()
end

--- As `rebuild`, for a world that is to run on. It counts as another, as after a load.
function sync.go_on()
  state.by_slot = tables.copy(state.by_slot)
  sync.rebuild()
  sync.resume(tables.map(collisions.touching_pairs(records.living()), function(record) return record._slot end))
end

return sync
