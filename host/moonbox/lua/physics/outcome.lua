-- What a step reports: touches and their ends, joints that broke, and bodies that the physics could not go on with.
local collisions = require "physics.collisions"
local errors = require "scripting.errors"
local joints = require "physics.joints"
local layouts = require "core.layouts"
local lifecycle = require "entities.lifecycle"
local state = require "core.state"

local outcome = {}

local Kind, SIZE, at = layouts.EventKind, layouts.Event.size, layouts.Event.at
local KIND, SLOT, OTHER, TOUCH, END = at.kind, at.slot, at.other, Kind.TOUCH, Kind.END
local NONE = {}

local RUNAWAY = "Its position or speed passed 1e15, so it was removed. Look for a force that grows without limit."
local CROWDED = "Too many bodies overlap at (%.6g, %.6g), so %d of them were removed: a world may have %d overlapping "
  .. "pairs, and %d more for each body. Give each its own position, and look for a loop that spawns without end."

local function note(step, list, ...)
  step[list] = step[list] or {}
  table.move({ ... }, 1, select("#", ...), #step[list] + 1, step[list])
end

--- Sorts the events into `step`. All are read before any hook runs, since a hook may remove entities and shapes.
function outcome.read(step, events, size)
  local by_slot, touches = state.by_slot, {}
  for row = 1, size, SIZE do
    local kind, slot = events[row + KIND], events[row + SLOT]
    if kind == TOUCH then
      collisions.note_touch(touches, by_slot[slot], by_slot[events[row + OTHER]], row)
    elseif kind == END then
      collisions.note_end(by_slot[slot], by_slot[events[row + OTHER]])
    elseif kind == Kind.RUNAWAY or kind == Kind.CROWDED then
      note(step, kind == Kind.RUNAWAY and "runaways" or "crowded", by_slot[slot])
      if kind == Kind.CROWDED then step.heap_x, step.heap_y = events[row + at.x], events[row + at.y] end
    elseif joints.with_id(slot) and kind == Kind.BROKEN then
      note(step, "broken", joints.with_id(slot), events[row + at.impulse])
    elseif joints.with_id(slot) then
      joints.warn_of_split(joints.with_id(slot))
    end
  end
  step.touches = touches
end

local function report_heap(heap, x, y)
  local first, place = heap[1], nil
  for _, record in ipairs(heap) do place = place or record._spawned_at end
  local report = errors.report(CROWDED:format(x, y, #heap, layouts.MOST_OVERLAPS, layouts.OVERLAPS_PER_BODY))
  report.file, report.line = table.unpack(place or NONE)
  errors.log(report, first)
end

function outcome.remove_lost(step)
  for _, record in ipairs(step.runaways or NONE) do
    errors.log(errors.report(RUNAWAY, record.object.Think), record)
    lifecycle.remove(record)
  end
  for _, record in ipairs(step.crowded or NONE) do lifecycle.remove(record) end
  if step.crowded and step.crowded[1] then report_heap(step.crowded, step.heap_x, step.heap_y) end
end

function outcome.remove_broken(step)
  local broken = step.broken or NONE
  for index = 1, #broken, 2 do joints.announce_break(broken[index], broken[index + 1]) end
end

return outcome
