-- Describes a table or a function by what it holds, in words that do not depend on its address.
local sources = require "core.sources"

local fingerprint = {}

local DEEPEST, WIDEST, MOST_FIELDS = 5, 16, 32 -- levels, nodes on a level, and keys of a table below the first level
local IS_NODE = { table = true, ["function"] = true, thread = true, userdata = true }

local function is_large(subject)
  local room = MOST_FIELDS
  for _ in next, subject do
    room = room - 1
    if room < 0 then return true end
  end
  return false
end

local function add_children(level, path, node, depth)
  if type(node) == "table" and (depth == 1 or not is_large(node)) then
    for key, value in next, node do
      if not IS_NODE[type(key)] then level[path .. "." .. tostring(key)] = value end
    end
  elseif type(node) == "function" and not sources.is_engine(debug.getinfo(node, "S")) then
    for index = 1, debug.getinfo(node, "u").nups do
      local name, value = debug.getupvalue(node, index)
      if name ~= "_ENV" then level[path .. "." .. name] = value end
    end
  end
end

--- The sorted words, each "path=value", for a table's key and its value. `label(node)` gives a node's own word, and
--- whether that says all. Only what lies near is described, so the cost does not grow with the heap.
function fingerprint.words(label, key, value)
  local words, level, depths = {}, { key = key, value = value }, {}
  for depth = 1, DEEPEST do
    local open, count = {}, 0
    for path, item in next, level do
      local word, is_whole = item, true
      if IS_NODE[type(item)] then
        word, is_whole = label(item)
        depths[item] = depths[item] or depth
      end
      if word ~= nil then words[#words + 1] = path .. (type(item) == "string" and '="' or "=") .. tostring(word) end
      if not is_whole and depths[item] == depth then open[path], count = item, count + 1 end
    end
    if count == 0 or count > WIDEST or depth == DEEPEST then break end
    level = {}
    for path, node in next, open do add_children(level, path, node, depth) end
  end
  table.sort(words)
  return words
end

--- Sorts some keys of a table by what they and their values hold. `records` has the record of each object.
function fingerprint.sort(keys, subject, records)
  local function label(node) -- numbers are padded, so that lines and entities put in before them change no order
    if records[node] then return ("%012d"):format(records[node].order or 0), true end
    local defined = type(node) == "function" and debug.getinfo(node, "S")
    return defined and ("%s:%09d"):format(defined.short_src, defined.linedefined) or nil
  end
  local texts = {}
  for _, key in ipairs(keys) do texts[key] = table.concat(fingerprint.words(label, key, rawget(subject, key)), " ") end
  table.sort(keys, function(a, b) return texts[a] < texts[b] end)
end

return fingerprint
