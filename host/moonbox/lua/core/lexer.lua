-- The one reader of Lua text. It takes any bytes, such as a half-typed line, in time that is linear in their number.
-- Its classes of characters are spelt out, since those of patterns follow the locale.
local tables = require "core.tables"

local lexer = {}

---@class Token
---@field kind "name"|"keyword"|"number"|"string"|"symbol"|"edge"  an edge is beyond either end, and has no text
---@field text string
---@field from integer
---@field to integer
---@field line integer
---@field before Token
---@field after Token
---@field lacks string?  what would close a string that is left open
---@field mate Token?    of a bracket, the other of its pair
---@field is_field boolean?  whether it is a name after a dot or a colon
---@field path TokenPath?    the one that a name is part of

---@class TokenPath: string[]  a variable and the fields after it, as in a.b.c
---@field first Token
---@field last Token

lexer.NAME = "[A-Za-z_][A-Za-z0-9_]*"
lexer.BRACKETS = { ["("] = ")", ["["] = "]", ["{"] = "}" }
lexer.KEYWORDS = tables.set [[and break do else elseif end false for function goto if in local nil not or repeat return
  then true until while]]

local NAME, PAIRS = "^" .. lexer.NAME, tables.set "// == ~= <= >= << >> .. ::"
local EDGE = { kind = "edge", text = "" }
EDGE.before, EDGE.after = EDGE, EDGE

local function end_of(text, pattern, at)
  return (select(2, text:find(pattern, at)))
end

local function end_of_long(text, at)
  local level = text:match("^%[(=*)%[", at)
  if not level then return nil end
  local closer = "]" .. level .. "]"
  for from in text:gmatch("()%]", at) do
    if text:match("^%]=*%]", from) == closer then return from + #closer - 1 end
  end
  return #text, closer
end

local function end_of_quoted(text, at, quote)
  while true do
    at = text:find("[\\\r\n" .. quote .. "]", at + 1) or #text + 1
    local found = text:sub(at, at)
    if found == quote then return at end
    if found ~= "\\" then return at - 1, quote end
    at = end_of(text, "^z[ \t-\r]*", at + 1) or end_of(text, "^\r\n", at + 1) or at + 1
  end
end

local function end_of_numeral(text, at)
  local to = end_of(text, "^[A-Za-z0-9_.]*", at)
  local exponent = text:find("^0[xX]", at) and "^[pP][+-][0-9]+" or "^[eE][+-][0-9]+"
  return end_of(text, exponent, to) or to
end

-- The kind of what begins at a place, where it ends, and what it lacks.
local function read(text, at)
  local to, two = end_of(text, NAME, at), text:sub(at, at + 1)
  if to then return lexer.KEYWORDS[text:sub(at, to)] and "keyword" or "name", to end
  if two:find("^%.?[0-9]") then return "number", end_of_numeral(text, at) end
  if two:find("^[\"']") then return "string", end_of_quoted(text, at, two:sub(1, 1)) end
  if text:find("^%[=*%[", at) then return "string", end_of_long(text, at) end
  if two == "--" then return "comment", end_of_long(text, at + 2) or end_of(text, "^[^\r\n]*", at) end
  return "symbol", end_of(text, "^%.%.%.", at) or PAIRS[two] and at + 1 or at
end

--- Iterates over the kind, text, start and `lacks` of all but spaces and comments. It keeps none of them.
function lexer.scan(text)
  local to = 0
  return function()
    local kind, from, lacks
    repeat
      from = text:find("[^ \t-\r]", to + 1)
      if not from then return nil end
      kind, to, lacks = read(text, from)
    until kind ~= "comment"
    return kind, text:sub(from, to), from, lacks
  end
end

local function join_path(token)
  local mark = token.before
  token.is_field = mark.text == "." or mark.text == ":"
  local path = not token.is_field and { first = token } or mark.text == "." and mark.before.path
  if path then token.path, path.last, path[#path + 1] = path, token, token.text end
end

--- The tokens of a text, and the paths among them.
---@return Token[], TokenPath[]
function lexer.tokens(text)
  local tokens, paths, open, last = {}, {}, {}, EDGE
  local line, line_end = 1, text:find("\n", 1, true)
  for kind, word, from, lacks in lexer.scan(text) do
    while line_end and line_end < from do line, line_end = line + 1, text:find("\n", line_end + 1, true) end
    local token = {
      kind = kind, text = word, from = from, to = from + #word - 1, line = line, lacks = lacks, before = last,
      after = EDGE,
    }
    if last ~= EDGE then last.after = token end
    tokens[#tokens + 1], last = token, token
    if kind == "name" then
      join_path(token)
      if not token.is_field then paths[#paths + 1] = token.path end
    elseif lexer.BRACKETS[word] then
      open[#open + 1] = token
    elseif open[1] and lexer.BRACKETS[open[#open].text] == word then
      token.mate = table.remove(open)
      token.mate.mate = token
    end
  end
  return tokens, paths
end

--- Iterates over the paths of which a text names the field or method `key`, as text, each with its dot or colon.
function lexer.holders(text, key)
  local tokens, at = lexer.tokens(text), 0
  return function()
    while tokens[at + 1] do
      at = at + 1
      local mark = tokens[at].text == key and tokens[at].is_field and tokens[at].before
      local path = mark and mark.before.path
      if path then return text:sub(path.first.from, mark.before.to), mark.text end
    end
  end
end

--- What a numeral or a string stands for; nil for any other token, or a malformed one.
function lexer.value(token)
  local chunk = (token.kind == "number" or token.kind == "string") and load("return " .. token.text, "=literal", "t")
  return chunk and chunk() or nil
end

function lexer.is_name(text)
  return end_of(text, NAME, 1) == #text and not lexer.KEYWORDS[text]
end

return lexer
