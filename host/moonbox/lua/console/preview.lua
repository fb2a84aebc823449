-- Any value as text that reads like Lua, and is short however large, deep or tangled the value is.
local bounded = require "console.bounded"
local class = require "scripting.class"
local lexer = require "core.lexer"
local ordered = require "core.ordered"
local state = require "core.state"

local preview = {}

local DEEPEST = 8
local MOST_SORTED = 10000 -- keys; of a larger table, any will do
local ESCAPES = { ["\n"] = "\\n", ["\t"] = "\\t", ["\r"] = "\\r", ['"'] = '\\"', ["\\"] = "\\\\" }

local function escape(character)
  return ESCAPES[character] or ("\\x%02X"):format(character:byte())
end

local function escape_invalid(run)
  return not utf8.len(run) and run:gsub(".", escape) or nil
end

local function grouped(count)
  return (tostring(count):reverse():gsub("%d%d%d", "%0,"):reverse():gsub("^,", ""))
end

--- At most about `most` bytes of a string, with those that are not UTF-8 spelled out; and a note of the rest.
function preview.cut(text, most)
  local last = math.min(most, #text)
  while last < math.min(#text, most + 3) and text:find("^[\128-\191]", last + 1) do last = last + 1 end
  local note = last < #text and ("... %s more bytes"):format(grouped(#text - last)) or ""
  return text:sub(1, last):gsub("[\128-\255][\128-\191]*", escape_invalid), note
end

local function quoted(text, most)
  local shown, note = preview.cut(text:sub(1, most + 3):gsub('[\0-\31\127"\\]', escape), math.huge)
  if #text > most + 3 then note = ("... %s more bytes"):format(grouped(#text - most - 3)) end
  return '"' .. shown .. '"' .. note
end

local function metamethod(value, name)
  local meta = debug.getmetatable(value)
  return meta and rawget(meta, name)
end

-- Once one of a script's metamethods has run away, none gets another turn.
local function attempt(walk, callee, ...)
  if walk.stuck then return false end
  local ok, result, more = bounded.call(3, callee, ...)
  walk.stuck = not ok and more
  return ok, result, more
end

--- A table's first keys, `most` at most, and how many it has.
function preview.keys(subject, most)
  local count = 0
  for _ in next, subject do count = count + 1 end
  local part = subject
  if count > MOST_SORTED then
    local key
    part = {}
    for _ = 1, math.min(most, count) do
      key = next(subject, key)
      part[key] = true
    end
  end
  return table.move(ordered.keys(part), 1, math.min(most, count), 1, {}), count
end

local function lay_out(items, width)
  local line = "{" .. table.concat(items, ", ") .. "}"
  if #line <= width and not line:find("\n") then return line end
  local lines = {}
  for index, item in ipairs(items) do
    local joins = items.listed and index > 1 and #lines[#lines] + #item + 5 <= width
    joins = joins and not (item:find("\n") or lines[#lines]:find("\n"))
    if joins then lines[#lines] = lines[#lines] .. ", " .. item else lines[#lines + 1] = item end
  end
  return "{\n  " .. table.concat(lines, ",\n"):gsub("\n", "\n  ") .. "\n}"
end

local show

local function show_key(walk, key)
  if type(key) == "string" and #key <= walk.bytes and lexer.is_name(key) then return key end
  return "[" .. show(walk, key, DEEPEST) .. "]"
end

local function show_items(walk, subject, depth, has_more)
  local keys, count = preview.keys(subject, walk.items)
  local items = { listed = true }
  for index, key in ipairs(keys) do
    if walk.items <= 0 then break end
    walk.items, items.listed = walk.items - 1, items.listed and key == index
    items[index] = (items.listed and "" or show_key(walk, key) .. " = ") .. show(walk, rawget(subject, key), depth + 1)
  end
  if has_more or count > #items then
    items[#items + 1] = has_more and "..." or ("... %s more"):format(grouped(count - #items))
  end
  return lay_out(items, walk.width - 4 * depth)
end

local function show_table(walk, subject, depth)
  local owner = class.of(subject)
  if metamethod(subject, "__tostring") then
    local ok, text = attempt(walk, tostring, subject)
    local says_more = ok and not (owner and text == "instance of class " .. owner.name)
    if says_more then return table.concat { preview.cut(text, walk.bytes) } end
  end
  local prefix = owner and owner.name .. " " or ""
  if walk.open[subject] then return prefix .. "{...cycle}" end
  if depth >= DEEPEST or walk.items <= 0 or class.is_class(subject) or state.records[subject] and depth > 0 then
    return prefix .. (next(subject) == nil and "{}" or "{...}")
  end

  local ok, shown, has_more
  if metamethod(subject, "__pairs") then
    ok, shown, has_more = attempt(walk, ordered.through_pairs, subject, walk.items)
  end
  walk.open[subject] = true
  local text = show_items(walk, ok and shown or subject, depth, has_more)
  walk.open[subject] = nil
  return prefix .. text
end

--- The names of a function's parameters.
function preview.parameters(callee)
  local info, names = debug.getinfo(callee, "u"), {}
  for index = 1, info.nparams do names[index] = debug.getlocal(callee, index) end
  names[#names + 1] = info.isvararg and "..." or nil
  return names
end

function show(walk, value, depth)
  local lua_type = type(value)
  if lua_type == "table" then return show_table(walk, value, depth) end
  if lua_type == "string" then return quoted(value, walk.bytes) end
  if lua_type == "function" then return ("function(%s)"):format(table.concat(preview.parameters(value), ", ")) end
  if lua_type == "thread" then return ("coroutine (%s)"):format(coroutine.status(value)) end
  return value ~= value and "nan" or tostring(value)
end

--- Gives a function that shows a value with at most `items` table entries and `bytes` of each string, in lines of
--- about `width`; in one line, without it.
function preview.within(items, bytes, width)
  local walk = { bytes = bytes, width = width or math.huge, open = {} }
  return function(value)
    walk.items = items
    return show(walk, value, 0)
  end
end

return preview
