-- Copies, sets and lists: what Lua's `table` lacks.
local tables = {}

--- A shallow copy, in a new table or over what `into` has.
function tables.copy(subject, into)
  into = into or {}
  for key, value in next, subject do into[key] = value end
  return into
end

--- Gives a table other contents, so that every reference to it stays good.
function tables.refill(subject, contents)
  for key in next, subject do subject[key] = nil end
  tables.copy(contents, subject)
end

--- The set of a list's items, or of a text's words.
function tables.set(items)
  local set = {}
  if type(items) == "string" then
    for word in items:gmatch("%S+") do set[word] = true end
  else
    for _, item in ipairs(items) do set[item] = true end
  end
  return set
end

--- A list of what `convert(item, index)` gives for each item, where that is neither nil nor false.
function tables.map(list, convert)
  local results = {}
  for index, item in ipairs(list) do results[#results + 1] = convert(item, index) or nil end
  return results
end

--- The entries that pass `keeps(key, value)`, in a new table.
function tables.filter(subject, keeps)
  local kept = {}
  for key, value in next, subject do
    if keeps(key, value) then kept[key] = value end
  end
  return kept
end

--- Whether the keys are 1 to n, and no others.
function tables.is_list(subject)
  local count = 0
  for _ in next, subject do
    count = count + 1
    if rawget(subject, count) == nil then return false end
  end
  return true
end

--- The table at a key, which is made if there is none.
function tables.within(holder, key)
  holder[key] = holder[key] or {}
  return holder[key]
end

--- A table that fills itself with `compute(key)`. `mode` makes it weak.
function tables.memo(compute, mode)
  local function fill(known, key)
    known[key] = compute(key)
    return known[key]
  end
  return setmetatable({}, { __index = fill, __mode = mode })
end

return tables
