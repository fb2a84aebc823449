-- Finds the lists of steps that a text writes out for its sequences, and tells which of them made a live one.
local class = require "scripting.class"
local constructors = require "reload.constructors"
local lexer = require "core.lexer"
local outline = require "reload.outline"
local tables = require "core.tables"

local step_lists = {}

local FLAGS = { ["true"] = true, ["false"] = false }

-- An expression is { first, last: tokens, code, kind, paths: the variables and fields that it reads, has_code: whether
-- it defines or calls a function, other than one of `math` }. Its kind is "function", "literal" with a `value`, "table"
-- with `items` and `fields`, or "other".
local function read(first, last)
  local found, words, token = { first = first, last = last, kind = "other", paths = {} }, {}, first
  while token ~= last.after do
    local is_variable = token.path and token.path.first == token and token.after.text ~= "="
    found.paths[#found.paths + 1] = is_variable and token.path or nil
    local is_call = token ~= first and outline.is_call(token) and (token.before.path or {})[1] ~= "math"
    found.has_code = found.has_code or is_call or token.text == "function"
    words[#words + 1], token = token.text, token.after
  end
  found.code = table.concat(words, " ")
  if first.text == "function" and last.text == "end" then
    found.kind, found.paths = "function", {}
  elseif first == last and first.kind ~= "name" then
    found.kind, found.value = "literal", lexer.value(first) or FLAGS[first.text]
  elseif first.text == "{" and first.mate == last then
    found.kind, found.items, found.fields = "table", {}, {}
    for _, entry in ipairs(constructors.entries(first)) do
      local value = read(entry.first, entry.last)
      if not entry.key then table.insert(found.items, value) else found.fields[entry.key.text] = value end
    end
    if found.fields["["] then found.kind, found.items, found.fields = "other", nil, nil end
  end
  return found
end

-- The brace that opens what is given to a call, there or through a local.
local function argument_of(name)
  local token = name.after.text == "(" and name.after.after or name.after
  if token.text == "{" then return token end
  local variable = token.kind == "name" and token.after.text == ")" and token.text
  while variable and token.from do
    if token.text == variable and token.before.text == "local" then
      return token.after.text == "=" and token.after.after.text == "{" and token.after.after or nil
    end
    token = token.before
  end
end

local known = {} -- by file: { text, lists }, for the last two texts that were asked about

local function find(file, text)
  return tables.map(text:find("Sequence", 1, true) and lexer.tokens(text) or {}, function(token)
    local brace = token.text == "Sequence" and token.is_field and argument_of(token)
    local list = brace and read(brace, brace.mate)
    if not list or list.kind ~= "table" then return nil end
    local receiver = token.before.before
    list.file, list.line, list.is_on_self = file, token.line, receiver.text == "self"
    list.is_tail_call = receiver.path ~= nil and receiver.path.first.before.text == "return"
    return list
  end)
end

--- Those of a file's text, in order: expressions that also have { file, line, is_on_self, is_tail_call }.
function step_lists.of(file, text)
  local recent = known[file] or {}
  for _, each in ipairs(recent) do
    if each.text == text then return each.lists end
  end
  known[file] = { { text = text, lists = find(file, text) }, recent[1] }
  return known[file][1].lists
end

local function fits(expression, value, file)
  if expression.kind == "literal" then return rawequal(expression.value, value) end
  if expression.kind == "function" then
    return type(value) == "function" and debug.getinfo(value, "S").source == "@" .. file
  end
  if expression.kind ~= "table" then return true end
  if type(value) ~= "table" or rawlen(value) ~= #expression.items then return false end
  for _, part in ipairs { expression.items, expression.fields } do
    for key, inner in next, part do
      if not fits(inner, rawget(value, key), file) then return false end
    end
  end
  return true
end

local function has_class_from(record, file)
  for owner in class.lineage(record and record.class) do
    if class.parts[owner].engine.file == file then return true end
  end
  return false
end

-- How unlikely a list is to be a sequence's, or nil if it cannot be. A save does not have the line that started one,
-- and a tail call leaves its caller's.
local function distance(list, timer)
  local file, line = table.unpack(timer._place or {})
  if file == list.file then return math.abs(line - list.line) - math.maxinteger end
  if file and not list.is_tail_call then return nil end
  return has_class_from(timer.owner, list.file) and 0 or 1
end

--- Those among `lists` that are the likeliest to have made a sequence's steps.
function step_lists.makers(timer, lists)
  local found, least = {}, math.huge
  for _, list in ipairs(lists) do
    local score = distance(list, timer)
    if score and score <= least and fits(list, timer.arguments.steps, list.file) then
      if score < least then found, least = {}, score end
      found[#found + 1] = list
    end
  end
  return found
end

return step_lists
