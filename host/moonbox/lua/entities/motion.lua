-- Entities' poses and velocities, and the forces on them, in arrays that the host reads and writes in place.
--
-- The arrays have the motion of each spawned entity, and its record has a copy that `current` refreshes. The
-- record has the truth instead while its `_row` is nil, in no world, or false, from `changing` to the next `settle`.
local class = require "scripting.class"
local environment = require "scripting.environment"
local host = require "core.host"
local layouts = require "core.layouts"
local records = require "entities.records"
local state = require "core.state"

local motion = {}

local by_object, ENTITY, LARGEST, LEAST, type = state.records, records.ENTITY, layouts.LARGEST, -layouts.LARGEST, type

-- A row is a slot plus one. See bridge/arrays.py for what these may hold.
local BY_KEY = {}
for key in next, layouts.Column do BY_KEY[key:lower()] = {} end
local ANGLE, X, Y, VX, VY, SPIN = BY_KEY.angle, BY_KEY.x, BY_KEY.y, BY_KEY.vx, BY_KEY.vy, BY_KEY.spin
local FX, FY, TORQUE, MOVED = BY_KEY.fx, BY_KEY.fy, BY_KEY.torque, BY_KEY.moved

local changing = {} -- records
local size, has_moved, has_pushed = 0, false, false

-- In a crowd, finding each entity's record would miss the processor's cache, and cost more than all its Think. But a
-- call is mostly about the entity of the last call or the one after it, and `owners` tells whether it is.
local NOBODY = 0 / 0 -- equal to nothing
local owners, last = { [0] = NOBODY, NOBODY }, 0 -- entities by `_row`; the row that was last asked for
local can_compare = true -- no entity has an __eq, which `==` would call

function class.on_equality(subject)
  if not (can_compare and class.descends(subject, environment.built_in.Entity)) then return end
  for row = 1, size do owners[row] = NOBODY end
  can_compare = false
end

local function find_row(entity)
  local row = last + 1
  if owners[row] ~= entity then
    local record = by_object[entity]
    row = record and record._row
    if not row then return nil end
  end
  last = row
  return row
end

--- Makes room for so many slots, here and in the host.
function motion.reserve(slots)
  if slots <= size then return end
  local wanted = math.max(slots, size + size // 4)
  for key, array in next, BY_KEY do
    for row = size + 1, wanted do array[row] = 0.0 end
    if size == 0 then host.share(layouts.Column[key:upper()], ("%p"):format(array)) end
  end
  for row = size + 2, wanted + 1 do owners[row] = NOBODY end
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
    owners[record._row], changing[#changing + 1] = NOBODY, record
    record._row = false
  end
  return record
end

--- Sets one of angle, x, y, vx, vy and spin.
function motion.set(record, key, value)
  local row = record._row
  value = value * 1.0
  record[key] = value
  if row then BY_KEY[key][row], MOVED[row], has_moved = value, 1.0, true end
end

--- Call when a record has been spawned.
function motion.enter(record)
  local row = record._slot + 1
  ANGLE[row], X[row], Y[row] = record.angle * 1.0, record.x * 1.0, record.y * 1.0
  VX[row], VY[row], SPIN[row] = record.vx * 1.0, record.vy * 1.0, record.spin * 1.0
  record._row, owners[row], MOVED[row], has_moved = row, can_compare and record.object or NOBODY, 1.0, true
end

--- Call when a record leaves its world. It keeps its last motion.
function motion.leave(record)
  local row = current(record)._slot + 1
  record._row, owners[row], MOVED[row] = nil, NOBODY, 0.0
end

--- Sends the host what has changed, and gives whether anything had.
function motion.settle()
  if changing[1] then
    for _, record in ipairs(changing) do
      if record._row == false then motion.enter(record) end
    end
    changing = {}
  end
  if not has_moved then return false end
  has_moved = false
  host.move()
  return true
end

--- Adds to the force and the torque of the next step.
function motion.push(record, fx, fy, torque)
  local row = record._slot + 1
  FX[row], FY[row], has_pushed = FX[row] + fx, FY[row] + fy, true
  if torque then TORQUE[row] = TORQUE[row] + torque end
end

--- Whether anything has been pushed since the last call.
function motion.take_pushes()
  local had = has_pushed
  has_pushed = false
  return had
end

--- The forces that wait for the next step, as { record, fx, fy, torque } in creation order.
function motion.pending_pushes()
  local pushes = {}
  for _, record in ipairs(has_pushed and state.entities or pushes) do
    local row = not record.removed_at and record._slot + 1
    if row and (FX[row] ~= 0 or FY[row] ~= 0 or TORQUE[row] ~= 0) then
      pushes[#pushes + 1] = { record, FX[row], FY[row], TORQUE[row] }
    end
  end
  return pushes
end

--- Forgets what is on its way to the host.
function motion.reset()
  for row = 1, size do FX[row], FY[row], TORQUE[row], MOVED[row] = 0.0, 0.0, 0.0, 0.0 end
  changing, has_moved, has_pushed = {}, false, false
end

--- A method that gives one or two of angle, x, y, vx, vy and spin.
function motion.getter(name, key, other_key)
  local first, second = BY_KEY[key], BY_KEY[other_key]
  if not second then
    return function(self)
      local row = owners[last] == self and last or find_row(self)
      if row then return first[row] end
      return records.of(ENTITY, self, name)[key]
    end
  end
  return function(self)
    local row = owners[last] == self and last or find_row(self)
    if row then return first[row], second[row] end
    local record = records.of(ENTITY, self, name)
    return record[key], record[other_key]
  end
end

--- A method that sets one or two of them, and leaves any call but the usual one to `otherwise`.
function motion.setter(otherwise, key, other_key)
  local first, second = BY_KEY[key], BY_KEY[other_key]
  return function(self, ...)
    local a, b = ...
    local row = owners[last] == self and last or find_row(self)
    if row and type(a) == "number" and a <= LARGEST and a >= LEAST and not state.drawing
      and (not second or type(b) == "number" and b <= LARGEST and b >= LEAST) then
      first[row], MOVED[row], has_moved = a * 1.0, 1.0, true
      if second then second[row] = b * 1.0 end
      return self
    end
    return otherwise(self, ...)
  end
end

--- A method that pushes at the centre, as a crowd does in every tick, and leaves any other call to `otherwise`.
function motion.pusher(otherwise)
  return function(self, fx, fy, x, y)
    local row = owners[last] == self and last or find_row(self)
    if row and x == nil and y == nil and type(fx) == "number" and type(fy) == "number" and not state.drawing
      and fx <= LARGEST and fx >= LEAST and fy <= LARGEST and fy >= LEAST then
      FX[row], FY[row], has_pushed = FX[row] + fx, FY[row] + fy, true
      return self
    end
    return otherwise(self, table.unpack({ fx, fy, x, y }, 1, y ~= nil and 4 or x ~= nil and 3 or 2))
  end
end

return motion
