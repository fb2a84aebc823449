-- The functions and the top-level statements of a text that compiles.
local lexer = require "core.lexer"
local tables = require "core.tables"

local outline = {}

local DEPTH = {
  ["function"] = 1, ["if"] = 1, ["do"] = 1, ["repeat"] = 1, ["("] = 1, ["["] = 1, ["{"] = 1,
  ["end"] = -1, ["until"] = -1, [")"] = -1, ["]"] = -1, ["}"] = -1,
}
outline.DEPTH = DEPTH -- what each token adds to the nesting

local BEGINS = tables.set "local function if for while repeat return"
local ENDS = tables.set "end nil true false ) ] } ; ..."
local OPENS_CALL, ENDS_CALLEE = tables.set "( {", tables.set ") ]"

--- Whether a token begins the arguments of a call.
function outline.is_call(token)
  local callee = token.before
  return (OPENS_CALL[token.text] or token.kind == "string") and (callee.kind == "name" or ENDS_CALLEE[callee.text])
end

local function is_word(token)
  return token.kind == "name" or token.kind == "number" or token.kind == "string"
end

--- The set of the names, numbers and strings from one token to another.
function outline.words(first, last)
  local words, token = {}, first
  while token.from and token.from <= last.from do words[token.text], token = is_word(token) or nil, token.after end
  return words
end

--- The share of their members that two sets have in common, from 0 to 1.
function outline.similarity(a, b)
  local common, total = 0, 0
  for word in next, a do common, total = common + (b[word] and 2 or 0), total + 1 end
  for _ in next, b do total = total + 1 end
  return total == 0 and 1 or common / total
end

-- The first and last tokens of a function's name, or else of what leads up to it on its line.
local function heading(keyword)
  local first, last = keyword.before, keyword
  while last.after.text ~= "(" do last = last.after end
  if last ~= keyword then return keyword.after, last end
  while first.before.line == keyword.before.line and first.before.text ~= "end" do first = first.before end
  return first, keyword.before
end

--- The main chunk and then each function, numbered as state/prototypes.lua does: { nth, parent, children, first, last,
--- name_end: tokens, name, text, heading: a set of words }. Gives the text's tokens too.
function outline.functions(text)
  local found = { { nth = 1, children = {} } }
  local tokens, current, depth = lexer.tokens(text), found[1], 0
  for _, token in ipairs(tokens) do
    if token.text == "function" then
      local first, last = heading(token)
      current = {
        nth = #found + 1, parent = current, children = {}, first = token, depth = depth,
        heading = outline.words(first, last),
      }
      if first == token.after then current.name, current.name_end = text:sub(first.from, last.to), last end
      found[current.nth] = current
      table.insert(current.parent.children, current)
    end
    depth = depth + (DEPTH[token.text] or 0)
    if depth == current.depth then
      current.last, current.text, current = token, text:sub(current.first.from, token.to), current.parent
    end
  end
  return found, tokens
end

local function begins_statement(token)
  local previous = token.before
  return not previous.line or previous.line < token.line and (is_word(previous) or ENDS[previous.text])
    and (token.kind == "name" or BEGINS[token.text])
end

-- The last token of what a statement assigns or defines; nil if it does neither.
local function end_of_target(first)
  local token = first.text == "local" and first.after or first
  local closer = token.text == "function" and "(" or "="
  if closer == "=" and token.kind ~= "name" then return nil end
  while token.line == first.line and token.text ~= "(" and token.text ~= "{" and token.text ~= "=" do
    token = token.after
  end
  return token.text == closer and token.before or nil
end

--- The top-level statements, where those that share a line count as one: { first, last, target: tokens, code: without
--- spaces and comments, declares: whether it adds a local to the file }.
--- The target is the last token of what the statement assigns or defines, if it does.
function outline.statements(text)
  local found, depth = {}, 0
  for _, token in ipairs((lexer.tokens(text))) do
    if depth == 0 and begins_statement(token) then
      found[#found + 1] = { first = token, target = end_of_target(token) }
    end
    local current = found[#found]
    current.declares = current.declares or depth == 0 and token.text == "local"
    current[#current + 1], current.last, depth = token.text, token, depth + (DEPTH[token.text] or 0)
  end
  for _, statement in ipairs(found) do statement.code = table.concat(statement, " ") end
  return found
end

return outline
