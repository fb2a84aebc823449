-- Empty tables for entities, made many at a time and with room for their class's fields.
--
-- Tables that are made together lie together in memory, where the processor fetches ahead. Made one by one they would
-- lie kilobytes apart, and a crowd's Think would spend a third of its time waiting for them.
local state = require "state"

local blanks = {}

local MOST_FIELDS = 64
local RUN = 32 -- tables
local NEAR = RUN * 256 -- bytes

local stocks = setmetatable({}, { __mode = "k" }) -- by class: a list of blanks, how many are `used`, and `made` in all

local makers = setmetatable({}, { -- by the number of fields; only a constructor can size a table
  __index = function(known, fields)
    known[fields] = load("return {" .. ("_ = nil, "):rep(fields) .. "}", "=engine.blanks")
    return known[fields]
  end,
})

local function address(subject)
  return tonumber(("%p"):format(subject):match("%x+$"), 16)
end

-- The allocator hands out the gaps that garbage has left, smallest first. This fills them until a run lies together.
local function fill_gaps(make, most)
  local fillers = {}
  for last = RUN, most, RUN do
    for index = last - RUN + 1, last do fillers[index] = make() end
    local first, middle = address(fillers[last - RUN + 1]), address(fillers[last - RUN // 2])
    if math.abs(middle - first) + math.abs(address(fillers[last]) - middle) < NEAR then break end
  end
  return fillers
end

local function restock(former)
  local fields = 0
  for _ in next, former[1] or {} do fields = fields + 1 end
  local make, size = makers[math.min(fields, MOST_FIELDS)], math.max(math.min(former.made, state.count) // 2, 1)
  local stock = { used = 0, made = former.made + size }
  local _ = size >= RUN and fill_gaps(make, 8 * size) -- held until the stock is made
  for index = 1, size do stock[index] = make() end
  return stock
end

function blanks.take(owner)
  local stock = stocks[owner] or { used = 0, made = 0 }
  if stock.used == #stock then stock = restock(stock) end
  local used = stock.used + 1
  local blank = stock[used]
  stocks[owner], stock.used = stock, used
  if used > 1 then stock[used] = false end -- the first stays, as a sample of its class
  return blank
end

return blanks
