-- math.random for scripts: SplitMix64, whose whole state is one integer that the engine can read and put back.
local fault = require "core.fault"
local provenance = require "scripting.provenance"
local state = require "core.state"

local random = {}

local function bits()
  local z = state.random + 0x9e3779b97f4a7c15
  state.random = z
  z = (z ~ (z >> 30)) * 0xbf58476d1ce4e5b9
  z = (z ~ (z >> 27)) * 0x94d049bb133111eb
  return z ~ (z >> 31)
end

local function whole(value)
  local number = tonumber(value)
  return number and math.tointeger(number)
    or fault.raise("math.random needs whole numbers, got %s. For a fraction, scale math.random().", fault.show(value))
end

local function draw()
  return provenance.recall(state.seeded_with, bits)
end

local function fraction()
  return (draw() >> 11) * 0x1p-53
end

-- Scaling a fraction takes one draw whatever the range, so editing a range moves no later number.
local function up_to(span)
  if span >= 0 and span < 1 << 32 then return math.floor(fraction() * (span + 1)) end
  local mask = span
  for shift = 0, 5 do mask = mask | (mask >> (1 << shift)) end
  local drawn = draw() & mask
  while math.ult(span, drawn) do drawn = draw() & mask end
  return drawn
end

function random.random(...)
  local count, low, high = select("#", ...), ...
  if count == 0 then return fraction() end
  if count == 1 then
    if low == 0 then return draw() end
    low, high = 1, low
  end
  low, high = whole(low), whole(high)
  if low > high then fault.raise("math.random has no number from %d to %d: the interval is empty.", low, high) end
  return low + up_to(high - low)
end

local function seed_bits(seed)
  local number = tonumber(seed) or fault.raise("math.randomseed needs a number, got %s.", fault.show(seed))
  return math.tointeger(number) or string.unpack("i8", string.pack("d", number))
end

--- With no seed it goes on from the sandbox's own, so that the run still repeats. Gives two seeds that lead here again.
function random.seed(first, second)
  if first == nil then return state.random, 0 end
  first, second = seed_bits(first), seed_bits(second or 0)
  state.random = first ~ second * 0xd1342543de82ef95
  state.seeded_with = tostring(state.random)
  return first, second
end

return random
