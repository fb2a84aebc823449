-- Lists of numbers to and from the strings of doubles that cross to the host.
local packing = {}

local CHUNK = 4096 -- numbers a call; each takes a place on Lua's stack
local FORMAT = ("d"):rep(CHUNK)

function packing.pack(numbers, count)
  count = count or #numbers
  if count <= CHUNK then return string.pack(FORMAT:sub(1, count), table.unpack(numbers, 1, count)) end
  local chunks = {}
  for first = 1, count, CHUNK do
    local last = math.min(first + CHUNK - 1, count)
    chunks[#chunks + 1] = string.pack(FORMAT:sub(1, last - first + 1), table.unpack(numbers, first, last))
  end
  return table.concat(chunks)
end

--- Iterates over rows of `width` numbers, giving a position and then the numbers.
function packing.rows(packed, width)
  local format, size = FORMAT:sub(1, width), 8 * width
  return function(_, at)
    at = at + size
    if at <= #packed then return at, string.unpack(format, packed, at) end
  end, nil, 1 - size
end

return packing
