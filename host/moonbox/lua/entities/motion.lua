-- Entities' poses and velocities, and the forces on them, in arrays that the kernel reads and writes in place.
--
-- The arrays have the motion of each spawned entity, and its record has a copy that `current` refreshes. The
-- record has the truth instead while its `_row` is nil, in no world, or false, from `changing` to the next `settle`.
local host = require "core.host"
local kernel = require "core.kernel"
local layouts = require "core.layouts"
local records = require "entities.records"
local state = require "core.state"
local tables = require "core.tables"

local motion = {}

local ENTITY, LARGEST, LEAST, type = records.ENTITY, layouts.LARGEST, -layouts.LARGEST, type

-- A row is a slot plus one.
local arrays = kernel.arrays
local ANGLE, X, Y, VX, VY, SPIN = arrays.ANGLE, arrays.X, arrays.Y, arrays.VX, arrays.VY, arrays.SPIN
local BY_KEY = { angle = ANGLE, x = X, y = Y, vx = VX, vy = VY, spin = SPIN }

local MOVED, moved = arrays.MOVED, 0 -- the rows that have been written since the last `settle`, and how many
local written, round = {}, 1 -- by row: the `round` in which it was last put there
local PUSHES, pushed = arrays.PUSHES, 0 -- a row, a force and a torque for each push, and how many numbers that is

local rows = {} -- each `_row` again, by entity: in a crowd, reading the record would miss the processor's cache
local changing = {} -- records
local size = 0

local function note_moved(row)
  if written[row] == round then return end
  written[row], moved = round, moved + 1
  MOVED[moved] = row * 1.0
end

--- Makes room for so many slots, here and in the host.
function motion.reserve(slots)
  if slots <= size then return end
  local wanted = math.max(slots, size + size // 4)
  if size == 0 then kernel.share_arrays() end
  for _, array in next, BY_KEY do
    for row = size + 1, wanted do array[row] = 0.0 end
  end
  for row = size + 1, wanted do written[row] = 0 end
  host.reserve(wanted)
  size = wanted
end

--- Brings a record's angle, x, y, vx, vy and spin up to date. Gives the record.
local function current(record)
  local row = record._row
  if row then
    record.angle, record.x, record.y, record.vx, record.vy, record.spin =
      ANGLE[row], X[row], Y[row], VX[row], VY[row], SPIN[row]
  end
  return record
end
motion.current = current

--- A function that gives one of them for a record, and copies none.
function motion.reader(key)
  local array = BY_KEY[key]
  return function(record)
    local row = record._row
    return row and array[row] or record[key]
  end
end

--- Call before assigning to a record's motion. Gives the record.
function motion.changing(record)
  if record._row then
    current(record)
    rows[record.object], changing[#changing + 1] = nil, record
    record._row = false
  end
  return record
end

--- Sets one of angle, x, y, vx, vy and spin.
function motion.set(record, key, value)
  local row = record._row
  value = value * 1.0
  record[key] = value
  if not row then return end
  BY_KEY[key][row] = value
  note_moved(row)
end

--- Call when a record has been spawned.
function motion.enter(record)
  local row = record._slot + 1
  ANGLE[row], X[row], Y[row] = record.angle * 1.0, record.x * 1.0, record.y * 1.0
  VX[row], VY[row], SPIN[row] = record.vx * 1.0, record.vy * 1.0, record.spin * 1.0
  record._row, rows[record.object] = row, row
  note_moved(row)
end

--- Call when a record leaves its world. It keeps its last motion.
function motion.leave(record)
  current(record)
  record._row, rows[record.object] = nil, nil
end

--- Sends the host what has changed.
function motion.settle()
  if changing[1] then
    for _, record in ipairs(changing) do
      if record._row == false then motion.enter(record) end
    end
    changing = {}
  end
  if moved == 0 then return end
  kernel.calls.kernel_move(state.tick, moved)
  moved, round = 0, round + 1
end

--- Sends the host every motion with the next `settle`.
function motion.resend()
  for slot = 0, state.slot_count - 1 do
    local record = state.by_slot[slot]
    if record and record._row then note_moved(record._row) end
  end
end

--- Adds to the force and the torque of the next step.
function motion.push(record, fx, fy, torque)
  local at = pushed
  PUSHES[at + 1] = record._slot + 1.0
  PUSHES[at + 2] = fx * 1.0
  PUSHES[at + 3] = fy * 1.0
  PUSHES[at + 4] = (torque or 0) * 1.0
  pushed = at + 4
end

--- How many numbers of PUSHES the coming step is to take.
function motion.take_pushes()
  local count = pushed
  pushed = 0
  return count
end

--- The forces that wait for the next step, as { record, fx, fy, torque } in creation order.
function motion.pending_pushes()
  local sums, pushes = {}, {}
  for at = 1, pushed, 4 do
    local sum = sums[PUSHES[at]] or { state.by_slot[PUSHES[at] - 1], 0.0, 0.0, 0.0 }
    sums[PUSHES[at]], sum[2], sum[3], sum[4] = sum, sum[2] + PUSHES[at + 1], sum[3] + PUSHES[at + 2],
      sum[4] + PUSHES[at + 3]
  end
  for _, sum in next, sums do pushes[#pushes + 1] = sum[1] and (sum[2] ~= 0 or sum[3] ~= 0 or sum[4] ~= 0)
    and sum or nil end
  table.sort(pushes, function(a, b) return a[1].order < b[1].order end)
  return pushes
end

--- Forgets what is on its way to the host.
function motion.reset()
  changing, moved, round, pushed = {}, 0, round + 1, 0
  tables.refill(rows, {})
end

--- A method that gives one or two of angle, x, y, vx, vy and spin.
function motion.getter(name, key, other_key)
  local first, second = BY_KEY[key], BY_KEY[other_key]
  if not second then
    return function(self)
      local row = rows[self]
      if row then return first[row] end
      return current(records.of(ENTITY, self, name))[key]
    end
  end
  return function(self)
    local row = rows[self]
    if row then return first[row], second[row] end
    local record = current(records.of(ENTITY, self, name))
    return record[key], record[other_key]
  end
end

--- A method that sets one or two of them, and leaves any call but the usual one to `otherwise`.
function motion.setter(otherwise, key, other_key)
  local first, second = BY_KEY[key], BY_KEY[other_key]
  return function(self, ...)
    local a, b = ...
    local row = rows[self]
    if row and type(a) == "number" and a <= LARGEST and a >= LEAST and not state.drawing
      and (not second or type(b) == "number" and b <= LARGEST and b >= LEAST) then
      first[row] = a * 1.0
      if written[row] ~= round then note_moved(row) end
      if second then second[row] = b * 1.0 end
      return self
    end
    return otherwise(self, ...)
  end
end

--- A method that pushes at the centre, as a crowd does in every tick, and leaves any other call to `otherwise`.
function motion.pusher(otherwise)
  return function(self, fx, fy, x, y)
    local row = rows[self]
    if row and x == nil and y == nil and type(fx) == "number" and type(fy) == "number" and not state.drawing
      and fx <= LARGEST and fx >= LEAST and fy <= LARGEST and fy >= LEAST then
      local at = pushed
      PUSHES[at + 1] = row * 1.0
      PUSHES[at + 2] = fx * 1.0
      PUSHES[at + 3] = fy * 1.0
      PUSHES[at + 4] = 0.0
      pushed = at + 4
      return self
    end
    return otherwise(self, table.unpack({ fx, fy, x, y }, 1, y ~= nil and 4 or x ~= nil and 3 or 2))
  end
end

return motion
