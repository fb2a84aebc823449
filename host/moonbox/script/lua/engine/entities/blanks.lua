-- Empty tables for entities, made many at a time and with room for their class's fields.
--
-- Tables that are made together lie together in memory, where the processor fetches ahead. Made one by one they would
-- lie kilobytes apart, and a crowd's Think would spend a third of its time waiting for them.
local state = require "state"

local blanks = {}

local MOST_FIELDS = 64
local RUN = 32 -- tables
local STOCK_SHARE, GAP_SHARE = 0.05, 0.1 -- of Lua's memory, at most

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
-- `bytes` is what one table takes. Gives the fillers, which must be held until the stock is made.
local function fill_gaps(make, bytes, most)
  local fillers = {}
  for last = RUN, most, RUN do
    for index = last - RUN + 1, last do fillers[index] = make() end
    local first, middle = address(fillers[last - RUN + 1]), address(fillers[last - RUN // 2])
    if math.abs(middle - first) + math.abs(address(fillers[last]) - middle) < RUN * bytes then break end
  end
  return fillers
end

local function restock(former)
  local fields = 0
  for _ in next, former[1] or {} do fields = math.min(fields + 1, MOST_FIELDS) end
  local bytes = 96 + 48 * fields -- or less
  local room = collectgarbage("count") * 1024 / bytes
  local size = math.max(math.min(former.made // 2, state.count // 2, math.floor(room * STOCK_SHARE)), 1)
  local stock = { used = 0, made = former.made + size }
  stock.fillers = size >= RUN and fill_gaps(makers[fields], bytes, room * GAP_SHARE)
  for index = 1, size do stock[index] = makers[fields]() end
  stock.fillers = nil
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
