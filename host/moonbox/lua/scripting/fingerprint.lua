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

-- A level is a flat list: a path, its value, the next path, and so on. Paths may repeat.
local function add(level, path, value)
  if value ~= nil then level[#level + 1], level[#level + 2] = path, value end
end

local function add_children(level, path, node, depth)
  if type(node) == "table" and (depth == 1 or not is_large(node)) then
    for key, value in next, node do
      if IS_NODE[type(key)] then add(level, path .. ".[key]", key) end
      add(level, path .. "." .. (IS_NODE[type(key)] and "[value]" or tostring(key)), value)
    end
  elseif type(node) == "function" and not sources.is_engine(debug.getinfo(node, "S")) then
    for index = 1, debug.getinfo(node, "u").nups do
      local name, value = debug.getupvalue(node, index)
      if name ~= "_ENV" then add(level, path .. "." .. name, value) end
    end
  end
end

--- The sorted words, each "path=value", for a table's key and its value. `label(node)` gives a node's own word, and
--- whether that says all. Only what lies near is described, so the cost does not grow with the heap.
function fingerprint.words(label, key, value)
  local words, level, depths = {}, {}, {}
  add(level, "key", key)
  add(level, "value", value)
  for depth = 1, DEEPEST do
    local open = {}
    for at = 1, #level, 2 do
      local path, item = level[at], level[at + 1]
      local word, is_whole = item, true
      if IS_NODE[type(item)] then
        word, is_whole = label(item)
        depths[item] = depths[item] or depth
      end
      if word ~= nil then words[#words + 1] = path .. (type(item) == "string" and '="' or "=") .. tostring(word) end
      if not is_whole and depths[item] == depth then add(open, path, item) end
    end
    if #open == 0 or #open > 2 * WIDEST or depth == DEEPEST then break end
    level = {}
    for at = 1, #open, 2 do add_children(level, open[at], open[at + 1], depth) end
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
