-- Empty tables for entities, made many at a time and with room for their class's fields.
--
-- Tables that are made together lie together in memory, where the processor fetches ahead. Made one by one they would
-- lie kilobytes apart, and a crowd's Think would spend a third of its time waiting for them.
local garbage = require "core.garbage"
local state = require "core.state"

local blanks = {}

local MOST_FIELDS = 64
local RUN = 32 -- tables
local STOCK_SHARE, GAP_SHARE = 0.05, 0.25 -- of Lua's memory, at most

local stocks = setmetatable({}, { __mode = "k" }) -- by class: a list of blanks, how many are `used`, and `made` in all

local makers = setmetatable({}, { -- by the number of fields; only a constructor can size a table
  __index = function(known, fields)
    known[fields] = load("return {" .. ("_ = nil, "):rep(fields) .. "}", "=engine.entities.blanks")
    return known[fields]
  end,
})

local function address(subject)
  return tonumber(("%p"):format(subject):match("%x+$"), 16)
end

-- The allocator hands out the gaps that garbage has left, smallest first. This fills them with more garbage, until a
-- run of tables lies together. `bytes` is what one takes.
local function fill_gaps(make, bytes, most)
  for _ = RUN, most, RUN do
    local first = address(make())
    for _ = 3, RUN do make() end
    local span = address(make()) - first
    if span > 0 and span < RUN * bytes then return end
  end
end

local function restock(former)
  local fields = 0
  for _ in next, former[1] or {} do fields = math.min(fields + 1, MOST_FIELDS) end
  local bytes = 96 + 48 * fields -- or less
  local room = collectgarbage("count") * 1024 / bytes
  local size = math.max(math.min(former.made // 2, state.count // 2, math.floor(room * STOCK_SHARE)), 1)
  local stock = { used = 0, made = former.made + size }
  local _ <close> = size >= RUN and garbage.held() -- a collection would open new gaps
  if size >= RUN then fill_gaps(makers[fields], bytes, room * GAP_SHARE) end
  for index = 1, size do stock[index] = makers[fields]() end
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
