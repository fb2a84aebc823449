-- The three-way merge of a list: what the edit put in, took out, changed or moved is done to the live list.
local diff = require "reload.diff"
local heap = require "state.heap"
local tables = require "core.tables"

local lists = {}

function lists.is_index(key)
  return math.type(key) == "integer" and key > 0
end

--- How many items a table has from index 1 on, whatever its other keys; nil if there is a hole among them.
function lists.length(subject)
  local count = 0
  for key in next, subject do
    if lists.is_index(key) then count = count + 1 end
    if count > 0 and rawget(subject, count) == nil then return nil end
  end
  return count
end

--- A table's items, in a plain list. Those in `map` are given as what it has for them.
function lists.items(subject, map)
  local items = {}
  for index = 1, math.huge do
    local item = rawget(subject, index)
    if item == nil then return items end
    items[index] = map and map[item] or item
  end
end

--- Whether three tables all hold lists, and the two runs' differ.
function lists.is_edited(compared, before, after, live)
  if rawget(before, 1) == nil and rawget(after, 1) == nil then return false end
  local length = lists.length(before)
  if not (length and lists.length(after) and lists.length(live)) then return false end
  for index = 1, length + 1 do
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
    elseif at and (lost == nil or diff.is_quantity(item) and diff.is_quantity(lost)) then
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
  after, live = lists.items(after), lists.items(live)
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

--- Gives a table these items in place of its own.
function lists.write(subject, items)
  for index = 1, math.max(#items, #lists.items(subject)) do rawset(subject, index, items[index]) end
end

return lists
