-- What has changed and has yet to cross: to the physics, to the next frame and to joiners. Setters mark records here.
local motion = require "entities.motion"
local state = require "core.state"

local changes = {}

-- A slot is an entity's row in the host's arrays. It is free again only after the next step, so that nothing that
-- was queued for the old entity reaches a new one. `marked` is what has not crossed yet; its `restyled` and
-- `reframed` are sets of slots, which looks.lua empties.
local function start_empty(restyled)
  state.by_slot, state.slot_count, state.free_slots = {}, 0, {}
  state.marked = { worlds = {}, changed = {}, released = {}, retired = {}, restyled = restyled, reframed = {} }
end

start_empty {}

--- Call when anything of a record but its motion has changed. `noted` is a set while there is a connection.
function changes.note(record)
  if changes.noted then changes.noted[record] = true end
end

function changes.restyled(record)
  changes.note(record)
  if record.spawned then state.marked.restyled[record._slot] = true end
end

--- Call when its sprite has become another of the same size, which is far cheaper to draw than a new look.
function changes.reframed(record)
  changes.note(record)
  if record.spawned then state.marked.reframed[record._slot] = true end
end

--- Call when a setting of the body has changed.
function changes.changed(record)
  changes.note(record)
  if record._is_changed or not (record.spawned and (record.shapes or record._has_body)) then return end
  local changed = state.marked.changed
  record._is_changed, changed[#changed + 1] = true, record
end

--- Call when the body's outline or mass may have changed.
function changes.reshaped(record)
  record._inertia = nil
  if not record.spawned then return changes.note(record) end
  changes.changed(record)
  state.marked.restyled[record._slot] = true
end

function changes.world_changed(world)
  state.marked.worlds[world.number] = world
end

function changes.admit(record)
  motion.reserve(state.slot_count + 1)
  local slot = table.remove(state.free_slots)
  if not slot then slot, state.slot_count = state.slot_count, state.slot_count + 1 end
  record._slot, state.by_slot[slot] = slot, record
end

--- Call when a record has been spawned.
function changes.enter(record)
  motion.enter(record)
  changes.reshaped(record)
end

function changes.release(record)
  motion.leave(record)
  changes.restyled(record)
  state.by_slot[record._slot] = nil
  table.insert(state.marked.released, record._slot)
end

--- Forgets every slot.
function changes.reset()
  local restyled = state.marked.restyled
  for slot = 0, state.slot_count - 1 do restyled[slot] = true end
  start_empty(restyled)
  motion.reset()
end

return changes
