-- Merges an edited list in a class's defaults into one entity's copy of it. As with any default, play's values stay.
local deep = require "scripting.deep"
local heap = require "state.heap"
local items = require "reload.items"
local lists = require "reload.lists"

local function pair_items(list, other_list)
  local map = {}
  items.matcher(heap.live, heap.live, {}, {}):match_by_content(list, other_list, function(item, other)
    if type(item) == "table" and type(other) == "table" then map[item] = other end
  end)
  return map
end

-- As lists.merge wants it, but for three plain values and not for three heaps.
local function comparison_of(before, after, live)
  local to_new, to_live = pair_items(before, after), pair_items(before, live)
  return {
    to_new = to_new, old = { to_live = to_live }, yields_to_play = true,
    same = function(_, item, other) return rawequal(to_new[item], other) end,
    is_changed = function(_, item, other) return type(item) == "table" or not deep.equal(item, other) end,
    is_played = function(_, item, other) return not deep.equal(to_live[item] or item, other) end,
  }
end

local function merge(former_items, before, after, live, copy, update)
  local compared = comparison_of(before, after, live)
  local merged, changes, is_reordered = lists.merge(compared, before, after, live, copy)
  lists.write(live, merged, before, former_items)
  local is_changed, originals = changes[1] ~= nil or is_reordered, {}
  for item, own in next, compared.old.to_live do originals[own] = compared.to_new[item] and item end
  for index, own in ipairs(merged) do
    is_changed = originals[own] and update(index, originals[own], compared.to_new[originals[own]]) or is_changed
  end
  return is_changed
end

--- Takes a comparison's `form_of` and `former_items`. Gives a function that gives nil unless the defaults at a path are
--- lists, and else whether the live one changed. `copy(item)` makes an entity's own copy of a new item, and
--- `update(index, before, after)` edits a table that the merged list has kept.
return function(form_of, former_items)
  return function(path, before, after, live, copy, update)
    local form = (lists.has_index(before) or lists.has_index(after)) and (form_of(path) or "unknown")
    if not (form and lists.is_list(before, form) and lists.is_list(after, form)) then return nil end
    return merge(former_items, before, after, live, copy, update)
  end
end
