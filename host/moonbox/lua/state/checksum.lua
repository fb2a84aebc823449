-- Two digests of the entities, cheap enough for each tick of a recording. They know nothing of code.
-- Recordings hold them, so a change to what they cover needs a new version of that format.
local host = require "core.host"
local motion = require "entities.motion"
local records = require "entities.records"
local state = require "core.state"
local tables = require "core.tables"

local checksum = {}

local DIGITS = 8
local pack, unpack, math_type, tointeger = string.pack, string.unpack, math.type, math.tointeger

local function mix(sum, bits)
  sum = (sum ~ bits) * 0x9e3779b97f4a7c15
  return sum ~ (sum >> 29)
end

local function bits_of_text(text)
  local sum = #text
  for at = 1, #text, 8 do sum = mix(sum, (unpack(#text - at >= 7 and "<i8" or "<I" .. #text - at + 1, text, at))) end
  return sum
end

local names = tables.memo(bits_of_text)

-- Nil for a table or a function. 1 and 1.0 are the same.
local function bits_of(value)
  if math_type(value) then return tointeger(value) or value ~= value and -1 or unpack("<i8", pack("<d", value)) end
  if type(value) == "boolean" then return names[tostring(value)] end
  return type(value) == "string" and bits_of_text(value) or nil
end

-- Added up, so that the order of `next` does not matter.
local function sum_of_fields(record)
  local sum = 0
  for key, value in next, record.object do
    local bits = type(key) == "string" and bits_of(value)
    if bits then sum = sum + mix(mix(names[key], record.id), bits) end
  end
  return sum
end

local function digests()
  local rows, fields = {}, 0
  for _, record in ipairs(records.living()) do
    motion.current(record)
    rows[#rows + 1] = pack("<i8i8dddddd", record.id, names[record.class.name], record.x, record.y, record.angle,
      record.vx, record.vy, record.spin)
    fields = fields + sum_of_fields(record)
  end
  return host.digest(table.concat(rows)):sub(1, DIGITS), ("%016x"):format(fields):sub(1, DIGITS)
end

local is_on = false

--- Hands the host those of the tick before, if it wants them.
function checksum.note()
  if is_on then host.note_checksum(state.tick - 1, digests()) end
end

function checksum.take_each_tick()
  is_on = true
end

function checksum.take()
  return state.tick, digests()
end

return checksum
