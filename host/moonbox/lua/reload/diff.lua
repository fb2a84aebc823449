-- Tells which place in one list is which in another, in linear time. Items may have moved, as in a shuffled deck.
-- This is Heckel's method: pair the items that occur once in each list, and then their equal neighbours.
local tables = require "core.tables"

local diff = {}
diff.__index = diff

local NAN = {} -- stands in for NaN, which is no key and equals nothing

--- Whether a value is a quantity, which play changes where it stands, and not a thing that play moves about.
function diff.is_quantity(value)
  return type(value) == "number" or type(value) == "boolean" or rawequal(value, NAN)
end

local function without_nan(list)
  local items = {}
  for index, item in ipairs(list) do items[index] = not rawequal(item, item) and NAN or item end
  return items
end

local function places_by_item(list)
  local places = {}
  for index, item in ipairs(list) do table.insert(tables.within(places, item), index) end
  return places
end

-- In a vector or a grid, a number that turns up in another place has done so by chance.
local function is_changed_in_place(a, b, in_a, in_b, is_grid)
  if #a ~= #b then return false end
  local moved, repeats, is_numeric = 0, false, true
  for index, item in ipairs(a) do
    if not rawequal(item, b[index]) then moved = moved + 1 end
    is_numeric = is_numeric and diff.is_quantity(item) and diff.is_quantity(b[index])
  end
  for item, places in next, in_a do
    moved, repeats = moved - math.max(#places - #(in_b[item] or ""), 0), repeats or #places > 1
  end
  return moved == 0 or (is_numeric or is_grid) and (moved == 1 or repeats)
end

function diff:pair(from, to)
  self.forward[from], self.backward[to] = to, from
end

-- Goes through a's indices in one direction, and offers each the place beside its neighbour's.
local function pair_neighbours(self, step, accepts)
  local first, last, edge = 1, #self.a, 0
  if step < 0 then first, last, edge = #self.a, 1, #self.b + 1 end
  for from = first, last, step do
    local neighbour = not self.forward[from] and (from == first and edge or self.forward[from - step])
    local to = neighbour and neighbour + step
    if to and self.b[to] ~= nil and not self.backward[to] and accepts(from, to) then self:pair(from, to) end
  end
end

--- Pairs the equal items. `forward` leads from a's indices to b's, and `backward` back. `is_unique` has those of a's
--- indices whose item is once in each list. With `is_grid`, the items stand for rows of numbers.
function diff.new(a, b, is_grid)
  a, b = without_nan(a), without_nan(b)
  local self = setmetatable({ a = a, b = b, forward = {}, backward = {}, is_unique = {} }, diff)
  local in_a, in_b = places_by_item(a), places_by_item(b)
  local is_in_place = is_changed_in_place(a, b, in_a, in_b, is_grid)
  self.is_in_place = is_in_place
  local function are_equal(from, to) return rawequal(a[from], b[to]) end
  for from, item in ipairs(a) do
    self.is_unique[from] = #in_a[item] == 1 and #(in_b[item] or "") == 1
    local to = is_in_place and from or self.is_unique[from] and in_b[item][1]
    if to and are_equal(from, to) then self:pair(from, to) end
  end
  if is_in_place then return self end
  pair_neighbours(self, 1, are_equal)
  pair_neighbours(self, -1, are_equal)
  for item, places in next, in_a do
    local free = tables.map(in_b[item] or {}, function(to) return not self.backward[to] and to end)
    for nth, from in ipairs(tables.map(places, function(from) return not self.forward[from] and from end)) do
      if free[nth] then self:pair(from, free[nth]) end
    end
  end
  return self
end

--- Pairs what is left with what has taken its place, where `accepts(from, to)`.
function diff:pair_replaced(accepts)
  pair_neighbours(self, 1, accepts)
  pair_neighbours(self, -1, accepts)
  return self
end

return diff
