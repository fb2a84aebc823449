-- The three-way merge of a list: what the edit put in, took out, changed or moved is done to the live list.
local diff = require "reload.diff"
local heap = require "state.heap"
local tables = require "core.tables"

local lists = {}

function lists.is_index(key)
  return math.type(key) == "integer" and key > 0
end

local HOLE = "\0hole" -- stands for nil among the items
lists.HOLE = HOLE

local SPARSEST = 16 -- indices for each item of a list

-- The highest index, and how many there are.
local function measure(subject)
  local last, count = 0, 0
  for key in next, subject do
    if lists.is_index(key) then last, count = math.max(last, key), count + 1 end
  end
  return last, count
end

function lists.has_index(subject)
  return measure(subject) > 0
end

--- Whether a table's indices, whatever its other keys, are those of a list. `form` is what constructors.lua says.
function lists.is_list(subject, form)
  local last, count = measure(subject)
  return form ~= "map" and (last == count or form == "list" and last <= count * SPARSEST)
end

--- A list's items, in a plain one, with HOLE for nil. Those in `map` are given as what it has for them.
--- With `reach`, they end at the first hole beyond that index: play may keep anything there.
function lists.items(subject, map, reach)
  local items, last = {}, reach or measure(subject)
  while last > 0 and rawget(subject, last) == nil do last = last - 1 end
  while rawget(subject, last + 1) ~= nil do last = last + 1 end
  for index = 1, last do
    local item = rawget(subject, index)
    items[index] = item == nil and HOLE or map and map[item] or item
  end
  return items
end

--- Whether the two runs' tables hold lists that differ.
function lists.is_edited(compared, before, after)
  if not (compared:is_list(compared.old, before) and compared:is_list(compared.new, after)) then return false end
  for index = 1, math.max(measure(before), (measure(after))) do
    if compared:is_changed(rawget(before, index), rawget(after, index)) then return true end
  end
  return false
end

-- One table in the place of another is not a change to it: the one went, and the other came.
local function align(a, b)
  return diff.new(a, b):pair_replaced(function(from, to) return type(a[from]) ~= "table" or type(b[to]) ~= "table" end)
end

local function is_removed(value)
  local record = heap.live.records[value] or heap.live:kind(value) == "record" and value
  return record and record.removed_at
end

-- Decides what becomes of each of the old run's items. Gives the fates of the new run's, by index: `at`, its index in
-- the live list, if it is there; `is_kept`, if play's value stays; `before`; `lost`. Deleted items leave `live`.
local function settle(compared, before, after, live, changes)
  local edited = align(lists.items(before, compared.to_new), after).forward
  local played = align(lists.items(before, compared.old.to_live), live).forward
  local fates = {}
  for index, item in ipairs(lists.items(before)) do
    local to, at, lost = edited[index], played[index], nil
    if at and compared:is_played(item, live[at]) then lost = live[at] end
    if to then
      local is_same_node = (type(item) == "table" or not at) and compared:same(item, after[to]) -- edited inside
      local is_kept = is_same_node or not compared:is_changed(item, after[to])
        or lost ~= nil and compared.yields_to_play
      if rawequal(lost, after[to]) then lost = nil end
      fates[to] = (at or is_kept) and { at = at, is_kept = is_kept, before = item, lost = lost } or nil
    elseif at and (lost == nil or lost == HOLE or diff.is_quantity(item) and diff.is_quantity(lost)) then
      changes[#changes + 1], live[at] = { index = index, before = item, lost = lost }, nil
    end
  end
  return fates, edited
end

local function is_reordered(edited, count)
  local last = 0
  for index = 1, count do
    if (edited[index] or last) < last then return true end
    last = edited[index] or last
  end
  return false
end

-- The file's items take the same places among play's, but in the file's new order.
local function reorder(fates, count, live)
  local moving, places = {}, {}
  for index = 1, count do
    local fate = fates[index]
    if fate and fate.at then
      moving[#moving + 1], places[#places + 1], fate.value = fate, fate.at, live[fate.at]
    end
  end
  table.sort(places)
  for nth, fate in ipairs(moving) do fate.at, live[places[nth]] = places[nth], fate.value end
end

--- Gives the merged list, its changes ({ index, before, after, lost: play's value }), and whether it was reordered.
--- It changes none of the three. `adopt(item)` gives the live value for one of `after`.
function lists.merge(compared, before, after, live, adopt)
  after, live = lists.items(after), lists.items(live, nil, measure(before))
  local count, changes, from_play = #live, {}, {}
  for _, item in ipairs(live) do
    if type(item) == "table" then from_play[item] = true end
  end
  for _, item in ipairs(lists.items(before, compared.old.to_live)) do
    if from_play[item] then from_play[item] = nil end
  end
  local fates, edited = settle(compared, before, after, live, changes)
  local has_new_order = is_reordered(edited, #lists.items(before))
  if has_new_order then reorder(fates, #after, live) end

  local added, anchor = {}, 0 -- a new item follows the one before it in the file
  for index, item in ipairs(after) do
    local fate = fates[index] or {}
    anchor = fate.at or anchor
    if not fate.is_kept then
      local value = adopt(item)
      if fate.at or not (from_play[value] or is_removed(value)) then
        if fate.at then live[fate.at] = value else table.insert(tables.within(added, anchor), value) end
        changes[#changes + 1] = { index = index, before = fate.before, after = item, lost = fate.lost }
      end
    end
  end

  local merged = {}
  for at = 0, count do
    merged[#merged + 1] = live[at]
    if added[at] then table.move(added[at], 1, #added[at], #merged + 1, merged) end
  end
  return merged, changes, has_new_order
end

--- Gives a live table what `merge` made of it and `before`. What lies in the way, beyond a hole, moves along.
--- `former_items` gains the items that it had, under the table.
function lists.write(subject, items, before, former_items)
  former_items[subject] = lists.items(subject, nil, measure(before))
  local count, index = #former_items[subject], 1
  while index <= math.max(#items, count) do
    if index > count then items[#items + 1] = rawget(subject, index) end
    if items[index] == HOLE then rawset(subject, index, nil) else rawset(subject, index, items[index]) end
    index = index + 1
  end
end

return lists
