-- Values and calls as a person would type them.
local class = require "scripting.class"
local environment = require "scripting.environment"
local lexer = require "core.lexer"
local ordered = require "core.ordered"
local sources = require "core.sources"
local state = require "core.state"
local tables = require "core.tables"

local lua_text = {}

local WIDTH, DEEPEST = 120, 8
local ESCAPES = { ["\n"] = "\\n", ["\t"] = "\\t", ["\\"] = "\\\\", ['"'] = '\\"', ["'"] = "\\'" }

function lua_text.rounded(value, decimals)
  return tonumber(("%." .. decimals .. "f"):format(value)) or value
end

local function number(value)
  if value ~= value then return "0 / 0" end
  if math.abs(value) == math.huge then return value > 0 and "math.huge" or "-math.huge" end
  return math.tointeger(value) and ("%d"):format(value) or ("%.14g"):format(value)
end

function lua_text.quoted(text, quote)
  local unsafe = ("[\0-\31\127\\%s%s]"):format(quote, utf8.len(text) and "" or "\128-\255")
  return quote .. text:gsub(unsafe, function(byte) return ESCAPES[byte] or ("\\%03d"):format(byte:byte()) end) .. quote
end

--- "#rrggbb", with the alpha if one is given.
function lua_text.hex(...)
  return "#" .. table.concat(tables.map({ ... }, function(channel) return ("%02x"):format((channel + 0.5) // 1) end))
end

--- The global that holds a class, if one does.
function lua_text.class(subject)
  local name = subject.name
  if rawget(environment.globals, name) == subject then return name end
  return environment.moonbox[name] == subject and "moonbox." .. name or nil
end

--- A sprite's path; any other value as it is.
function lua_text.plain(value)
  local record = state.records[value]
  if not (record and record.family.name == "sprite") then return value end
  return sources.is_built_in(record.name) and record.name:match("[^/]+$") or record.name
end

function lua_text.entry(key, text)
  local is_name = type(key) == "string" and lexer.is_name(key)
  return ("%s = %s"):format(is_name and key or "[" .. lua_text.of(key) .. "]", text)
end

function lua_text.braced(items)
  return items[1] and "{ " .. table.concat(items, ", ") .. " }" or "{}"
end

--- Nil for a value that has no such text, as a function has none. `name_of` gives an entity's, from its record.
function lua_text.of(value, name_of, depth)
  value = lua_text.plain(value)
  if type(value) == "number" then return number(value) end
  if type(value) == "string" then return lua_text.quoted(value, '"') end
  if value == nil or type(value) == "boolean" then return tostring(value) end
  if class.is_class(value) then return lua_text.class(value) end
  local record = state.records[value]
  if record then return record.id and name_of and name_of(record) or nil end
  if type(value) ~= "table" or debug.getmetatable(value) or depth == DEEPEST then return nil end
  local items, is_list = {}, tables.is_list(value)
  for key, item in ordered.pairs(value) do
    local text = (type(key) == "string" or type(key) == "number") and lua_text.of(item, name_of, (depth or 0) + 1)
    if not text then return nil end
    items[#items + 1] = is_list and text or lua_text.entry(key, text)
  end
  return lua_text.braced(items)
end

-- A long item, such as a list of points, may break after each table in it.
local function pieces_of(item)
  local pieces, from = {}, 1
  for _, token in ipairs(#item > WIDTH - 3 and lexer.tokens(item) or {}) do
    if token.text == "," and token.before.text == "}" then
      pieces[#pieces + 1], from = item:sub(from, token.from - 1), token.after.from
    end
  end
  pieces[#pieces + 1] = item:sub(from)
  return pieces
end

--- `head`, a table of `items`, and `tail`: on one line if they fit.
function lua_text.statement(head, items, tail)
  local line = head .. lua_text.braced(items) .. tail
  if #line <= WIDTH or not items[1] then return line end
  local lines = { head .. "{" }
  for _, item in ipairs(items) do
    for _, piece in ipairs(pieces_of(item)) do
      if #lines == 1 or #lines[#lines] + #piece + 2 > WIDTH then lines[#lines + 1] = " " end
      lines[#lines] = ("%s %s,"):format(lines[#lines], piece)
    end
  end
  return table.concat(lines, "\n") .. "\n}" .. tail
end

return lua_text
