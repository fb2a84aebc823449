-- Names a closure's code as a text and a place in it, and makes such a closure again without running that text.
-- The text is compiled, and the function's part is cut out of string.dump's bytes. No bytecode ever comes from a save.
local sources = require "core.sources"

local prototypes = {}

local HEADER = 31 -- bytes, in Lua 5.4; then one for the number of upvalues, then the main function
local INTEGER, FLOAT, SHORT_STRING, LONG_STRING = 3, 19, 4, 20 -- the tags of constants

local function varint(bytes, at)
  local value = 0
  while true do
    local byte = bytes:byte(at)
    value, at = value << 7 | byte & 0x7f, at + 1
    if byte >= 0x80 then return value, at end
  end
end

local function skip_varints(bytes, at, count)
  for _ = 1, count do at = select(2, varint(bytes, at)) end
  return at
end

local function skip_string(bytes, at)
  local size, start = varint(bytes, at)
  return start + math.max(size - 1, 0)
end

local function skip_list(bytes, at, skip_item)
  local count, start = varint(bytes, at)
  if type(skip_item) == "number" then return start + count * skip_item end
  for _ = 1, count do start = skip_item(bytes, start) end
  return start
end

local function skip_constant(bytes, at)
  local tag = bytes:byte(at)
  if tag == SHORT_STRING or tag == LONG_STRING then return skip_string(bytes, at + 1) end
  return at + ((tag == INTEGER or tag == FLOAT) and 9 or 1)
end

local function skip_line_mark(bytes, at) return skip_varints(bytes, at, 2) end

local function skip_local(bytes, at) return skip_varints(bytes, skip_string(bytes, at), 2) end

-- Adds { body: all but the source's name, upvalues } to `found` for this function and those in it, as they begin.
local function read_function(bytes, at, found)
  local entry, start = {}, skip_string(bytes, at)
  found[#found + 1] = entry
  at = skip_varints(bytes, start, 2) + 3
  at = skip_list(bytes, skip_list(bytes, at, 4), skip_constant)
  entry.upvalues = varint(bytes, at)
  at = skip_list(bytes, skip_list(bytes, at, 3), function(_, inner) return read_function(bytes, inner, found) end)
  at = skip_list(bytes, skip_list(bytes, at, 1), skip_line_mark)
  at = skip_list(bytes, skip_list(bytes, at, skip_local), skip_string)
  entry.body = bytes:sub(start, at - 1)
  return at
end

--- The functions of a text, in the order that they begin; nil if it does not compile.
function prototypes.of(source, text)
  local chunk = load(text, source, "t")
  if not chunk then return nil end
  local bytes, found = string.dump(chunk), {}
  found.header, found.name = bytes:sub(1, HEADER), bytes:sub(HEADER + 2, skip_string(bytes, HEADER + 2) - 1)
  read_function(bytes, HEADER + 2, found)
  return found
end

--- A closure of the nth function, whose upvalues are all new.
function prototypes.make(found, nth)
  local entry = found[nth]
  return assert(load(found.header .. string.char(entry.upvalues) .. found.name .. entry.body, nil, "b", nil))
end

--- Gives a function from a closure to its { source, text, nth }, the same table for the same code; or to nil.
function prototypes.finder()
  local by_source = {}
  return function(closure)
    local source, bytes = debug.getinfo(closure, "S").source, string.dump(closure)
    local body, versions = bytes:sub(skip_string(bytes, HEADER + 2)), sources.versions[source] or {}
    local known = by_source[source] or { unread = #versions }
    by_source[source] = known
    while not known[body] and known.unread > 0 do
      local text = versions[known.unread]
      for nth, entry in ipairs(prototypes.of(source, text) or {}) do
        known[entry.body] = known[entry.body] or { source = source, text = text, nth = nth }
      end
      known.unread = known.unread - 1
    end
    return known[body]
  end
end

return prototypes
