-- Finds the literal in a project's file that gave a setting or a field its value, and the edits that would make it
-- give the value that it has now. editor/write_back.py makes them.
local class = require "scripting.class"
local classes = require "scripting.classes"
local deep = require "scripting.deep"
local errors = require "scripting.errors"
local host = require "core.host"
local lexer = require "core.lexer"
local lua_text = require "editor.lua_text"
local parts = require "editor.parts"
local property = require "entities.property"
local provenance = require "scripting.provenance"
local recipes = require "editor.recipes"
local sources = require "core.sources"
local tables = require "core.tables"

local literals = {}

local ENDS = tables.set ", ; } )"
local NONE = {}

---@class Literal a number, a string, a boolean, or a list of literals
---@field first Token
---@field last Token
---@field value any
---@field items Literal[]?
---@field is_spread boolean? the list is of a call's arguments

local literal_at

-- What lies between two brackets, if that is a list of literals.
local function list_in(bracket)
  local list, token = { first = bracket, last = bracket.mate, value = {}, items = {} }, bracket.after
  while token ~= bracket.mate do
    local item = literal_at(token)
    if not item or not ENDS[item.last.after.text] then return nil end
    list.items[#list.items + 1], list.value[#list.items + 1] = item, item.value
    token = item.last.after == bracket.mate and bracket.mate or item.last.after.after
  end
  return list
end

function literal_at(token)
  local found, last = nil, token.text == "-" and token.after.kind == "number" and token.after or token
  if token.text == "{" then
    found = token.mate and list_in(token)
  elseif token.text == "true" or token.text == "false" then
    found = { first = token, last = token, value = token.text == "true" }
  elseif lexer.value(last) then
    found = { first = token, last = last, value = last == token and lexer.value(last) or -lexer.value(last) }
  end
  if not found then return nil end
  local after = found.last.after
  local goes_on = after.kind == "symbol" and not ENDS[after.text] or after.text == "and" or after.text == "or"
  return not goes_on and found or nil
end

---@class Source where a value is given: `file`, `line`, and the `literal`, unless it is worked out

local function source_at(file, token, literal)
  return { file = file, line = token.line, literal = literal }
end

local function source_in_table(file, brace, key)
  local token = brace.after
  while brace.mate and token ~= brace.mate do
    if token.text == key and token.after.text == "=" and not token.is_field then
      return source_at(file, token, literal_at(token.after.after))
    end
    token = (lexer.BRACKETS[token.text] and token.mate or token).after
  end
end

local function source_in_call(file, bracket)
  if bracket.text ~= "(" then return source_at(file, bracket, literal_at(bracket)) end
  local list = list_in(bracket)
  if list then list.is_spread = true end
  return source_at(file, bracket, list and #list.items == 1 and list.items[1] or list)
end

-- Follows `Name(...):Method(...)` and so on, and then the statements that go on with the variable that was assigned.
-- Gives the tables that the first call takes, and the bracket of the last call of `setter`.
local function follow(start, setter)
  local variable = start.before.text == "=" and not start.before.before.is_field and start.before.before.text
  local token, braces, setting, method = start.after, {}, nil, nil
  while true do
    if token.text == variable and token.after.text == ":" then token, method = token.after, "" end
    if token.text == ":" then
      local name = token.after.text
      local leaves = method == false or name:find("^Get") or name:find("^Add") and name ~= "AddTag"
      token, method = token.after.after, not leaves and name
      if method == "new" then method = nil end
    end
    if not (token.kind == "string" or lexer.BRACKETS[token.text] and token.mate) then return braces, setting end
    if method and method == setter then setting = token end
    local inner = method == nil and token.text == "(" and token.after or token
    while method == nil and inner.kind ~= "edge" and inner.from < (token.mate or token).from do
      local is_argument = inner == token or inner.before == token or inner.before.text == ","
      braces[#braces + 1] = inner.text == "{" and is_argument and inner or nil
      inner = (lexer.BRACKETS[inner.text] and inner.mate or inner).after
    end
    token = (token.mate or token).after
  end
end

-- The class that a call makes, if it names one.
local function class_named(token)
  local named = token.text == "CreateEntity" and token.after.after or token
  local name = named.kind == "string" and lexer.value(named) or named.text
  return classes.by_name[name] and name or name:match("^Add(%u%l+)$") and name:sub(4) .. "Shape" or nil
end

-- The lines that made a record, the innermost first.
local function lines_of_birth(record)
  local lines = {}
  for _, births in next, provenance.births do
    for _, birth in ipairs(births) do
      for id in (birth.record == record and birth.site or ""):gmatch("%d+") do
        local file, line = (host.line_place(tonumber(id)) or ""):match("^(.*):(%d+)$")
        if file then table.insert(lines, 1, { file, tonumber(line) }) end
      end
    end
  end
  return lines
end

-- A setter called on what has just been made, or else a prop. A joint and a shape forget what they were given.
local function source_at_birth(record, key, setter)
  local given, worked_out = (record.given or NONE)[key], nil
  for depth, place in ipairs(lines_of_birth(record)) do
    local file, found = place[1], {}
    for _, token in ipairs((lexer.tokens(sources.texts[file] or ""))) do
      local named = token.line == place[2] and token.kind == "name" and (class_named(token) or "")
      local is_own = named == record.class.name and depth == 1
      if is_own or named == "" and given ~= nil and token.text ~= "new" then
        local braces, setting = follow(token, setter)
        if is_own and setting then braces, found[#found + 1] = NONE, source_in_call(file, setting) end
        for _, brace in ipairs(braces) do
          local source = source_in_table(file, brace, key)
          local fits = source and source.literal and (not record.id or deep.equal(source.literal.value, given))
          found[#found + 1] = fits and source or nil
          worked_out = worked_out or source and not source.literal and source
        end
      end
    end
    if found[2] then errors.refuse("%s:%d gives %s more than once. Split that line.", file, place[2], key) end
    if found[1] then return found[1] end
  end
  return worked_out
end

local function source_in_initialize(owner, key, setter)
  local initialize = class.parts[owner].members.initialize
  local defined = type(initialize) == "function" and debug.getinfo(initialize, "S")
  local file, source = defined and sources.script(defined.source), nil
  for _, token in ipairs((lexer.tokens(file and sources.texts[file] or ""))) do
    if token.text == "self" and token.line >= defined.linedefined and token.line <= defined.lastlinedefined then
      local field, setting = token.after.text == "." and token.after.after, select(2, follow(token, setter))
      if field and field.text == key and field.after.text == "=" then
        source = source_at(file, field, literal_at(field.after.after))
      elseif setting then
        source = source_in_call(file, setting)
      end
    end
  end
  return source
end

local function source_in_defaults(owner, key)
  local file, source = classes.file_of(owner), nil
  for _, path in ipairs(select(2, lexer.tokens(file and sources.texts[file] or ""))) do
    local name, value = table.concat(path, "."):gsub("%.static%.", "."), path.last.after.after
    if path.last.after.text == "=" and name == owner.name .. ".defaults" and value.text == "{" then
      source = source_in_table(file, value, key)
    elseif path.last.after.text == "=" and name == ("%s.defaults.%s"):format(owner.name, key) then
      source = source_at(file, value, literal_at(value))
    end
  end
  return source
end

-- In the order in which they win.
local function source_of(record, key, setter)
  local source = source_at_birth(record, key, setter)
  if source or (record.given or NONE)[key] ~= nil then return source end
  for _, search in ipairs { source_in_initialize, source_in_defaults } do
    for owner in class.lineage(record.class) do
      source = search(owner, key, setter)
      if source then return source, owner end
    end
  end
end

-- Only the items that differ change, so spacing and comments stay.
local function add_edits(edits, literal, value)
  if deep.equal(literal.value, value) then return end
  if literal.items and type(value) == "table" and #literal.items == #value then
    for index, item in ipairs(literal.items) do add_edits(edits, item, value[index]) end
    return
  end
  local text = lua_text.of(value) or errors.refuse("This value cannot be written as a literal.")
  if type(value) == "string" and literal.first.text:find("^'") then text = lua_text.quoted(value, "'") end
  if literal.is_spread then text = "(" .. text:gsub("^{ (.*) }$", "%1") .. ")" end
  edits[#edits + 1] = { literal.first.from - 1, literal.last.to, text }
end

local function color_like(literal, record)
  local channels = { record.object:GetColor() }
  local is_hex = type(literal.value) == "string"
  local has_alpha = #literal.value == (is_hex and 9 or 4)
  if not has_alpha and (channels[4] == 255 or source_of(record, "alpha", "SetAlpha")) then channels[4] = nil end
  return is_hex and lua_text.hex(table.unpack(channels)) or channels
end

local function plan(record, key, value, setter)
  local source, owner = source_of(record, key, setter)
  if not source then return nil end
  if not source.literal then
    errors.refuse("%s:%d works %s out, so it has no literal. Edit that line.", source.file, source.line, key)
  end
  local edits = {}
  add_edits(edits, source.literal, key == "color" and record.id and color_like(source.literal, record) or value)
  return {
    file = source.file, line = source.line, digest = host.digest(sources.texts[source.file]), edits = edits,
    class = owner and owner.name,
  }
end

--- A list of { file, line, digest, edits, class }, where an edit is { from, to, text } in bytes from 0, and `class`
--- is the one that gives the value to all its instances. Or it refuses, and says why.
function literals.edits(id, part, key)
  local record = parts.find(id, part) or errors.refuse("That is gone from the world.")
  if record.kind and record == record.owner.own_shape and recipes.is_of_shape(record.owner, key) then
    record = record.owner
  end
  local spec, value = property.with_setters(record.class)[key], rawget(record.object, key)
  if spec then value, key = recipes.value(record, spec), spec.is_prop == false and spec.setter or key end
  local plans = { plan(record, key, value, spec and spec.setter) }
  for index, axis in ipairs(key == "pos" and not plans[1] and { "x", "y" } or NONE) do
    plans[#plans + 1] = plan(record, axis, value[index])
  end
  if plans[1] then return plans end
  local birth = lines_of_birth(record)[1]
  local fix = record.by_hand and "It was built by hand, so export it."
    or birth and ("It is made at %s:%d."):format(birth[1], birth[2]) or "It was made while the world ran."
  errors.refuse("No literal in the project's files gives this %s its %s. %s", record.class.name, key, fix)
end

return literals
