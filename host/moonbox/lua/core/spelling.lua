-- Finds the name that someone probably meant.
local spelling = {}

local LONGEST = 64 -- characters; nobody mistypes a longer name

-- Edits from one word to another, where swapping two neighbours is one edit.
local function distance(a, b)
  local older, old = nil, {}
  for j = 0, #b do old[j] = j end
  for i = 1, #a do
    local row = { [0] = i }
    for j = 1, #b do
      row[j] = math.min(old[j] + 1, row[j - 1] + 1, old[j - 1] + (a:byte(i) == b:byte(j) and 0 or 1))
      if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
        row[j] = math.min(row[j], older[j - 2] + 1)
      end
    end
    older, old = old, row
  end
  return old[#b]
end

--- A name without the case and underscores in which people differ.
function spelling.plain(name)
  return (name:lower():gsub("_", ""))
end

-- SetPosition for SetPos, or Rectangle for Physics_Rectangle.
local function extends(long, short)
  return #short >= 5 and (long:sub(1, #short) == short or long:sub(-#short) == short)
end

--- The key of `names` nearest to `word`, or nil. With `edits`, only that many typos count as near.
function spelling.nearest(word, names, edits)
  if type(word) ~= "string" or #word > LONGEST then return nil end
  local wanted = spelling.plain(word)
  local allowed = edits or (#wanted + 1) // 3
  local best, best_score = nil, math.huge
  for name in next, names do
    if type(name) == "string" and name ~= word and #name <= LONGEST and name:sub(1, 2) ~= "__" then
      local known = spelling.plain(name)
      local gap = math.abs(#known - #wanted)
      local score = gap <= allowed and distance(wanted, known) or math.huge
      if score > allowed then score = math.huge end
      if not edits and (extends(wanted, known) or extends(known, wanted)) then
        score = math.min(score, 1.5 + gap / 100)
      end
      if score < best_score or best and score == best_score and name < best then best, best_score = name, score end
    end
  end
  return best
end

--- " Did you mean X?", or nothing.
function spelling.suggest(word, names)
  local nearest = spelling.nearest(word, names)
  return nearest and (" Did you mean %s?"):format(nearest) or ""
end

return spelling
