-- Tells which function of a text is which of its edited version, from the two texts alone.
local outline = require "reload.outline"
local tables = require "core.tables"

local ALIKE_BODIES, ALIKE_HEADINGS = 0.6, 0.6 -- either is enough for one function to be the other, edited

local function by_key(list, key)
  local found = {}
  for _, each in ipairs(list) do
    if each[key] then found[each[key]] = found[each[key]] == nil and each end
  end
  return found
end

local function lone(list)
  return tables.map(list, function(each) return not each.twin and each end)
end

local function words_of(each)
  each.words = each.words or outline.words(each.first, each.last)
  return each.words
end

local function is_better(a, b)
  if a.score ~= b.score then return a.score > b.score end
  if a.distance ~= b.distance then return a.distance < b.distance end
  return a.order < b.order
end

-- The pairs that may be one function, likeliest first. One that has left its parent must have kept its body.
local function candidates(olds, news, are_siblings)
  local found = {}
  for old_place, old in ipairs(olds) do
    for new_place, new in ipairs(news) do
      local body = outline.similarity(words_of(old), words_of(new))
      local heading = outline.similarity(old.heading, new.heading)
      local is_alike = body >= ALIKE_BODIES or heading >= ALIKE_HEADINGS
      if are_siblings and is_alike or old.text == new.text or body >= ALIKE_BODIES and heading >= ALIKE_HEADINGS then
        local distance = math.abs(old_place - new_place)
        found[#found + 1] = { old, new, score = 2 * body + heading, distance = distance, order = #found }
      end
    end
  end
  table.sort(found, is_better)
  return found
end

local function match(olds, news, are_siblings)
  local function tie(old, new)
    if not (old and new) or old.twin or new.twin then return end
    old.twin, new.twin = new, old
    match(old.children, new.children, true)
  end
  for _, key in ipairs(are_siblings and { "name", "text" } or {}) do
    local before, after = by_key(lone(olds), key), by_key(lone(news), key)
    for value, old in next, before do tie(old, after[value]) end
  end
  for _, pair in ipairs(candidates(lone(olds), lone(news), are_siblings)) do tie(pair[1], pair[2]) end
end

--- Gives the outlines of both texts' functions. Each that the other text has too has that one as its `twin`.
return function(old_text, new_text)
  local olds, news = outline.functions(old_text), outline.functions(new_text)
  olds[1].twin, news[1].twin = news[1], olds[1]
  match(olds[1].children, news[1].children, true)
  match(olds, news, false)
  return olds, news
end
