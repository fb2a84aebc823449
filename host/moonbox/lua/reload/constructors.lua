-- Reads the table constructors of a text, which alone can tell a list from a map whose keys happen to be 1 to n.
local lexer = require "core.lexer"
local outline = require "reload.outline"
local sources = require "core.sources"
local tables = require "core.tables"

local constructors = {}

local SEPARATES = tables.set ", ;"

-- The last token of the entry that begins at `first`. The commas in a function's body are not its end.
local function end_of_entry(first, closer)
  local token, depth = first.before, 0
  repeat
    token = token.after.mate or token.after
    depth = depth + (not token.mate and outline.DEPTH[token.text] or 0)
  until token.after == closer or depth == 0 and SEPARATES[token.after.text]
  return token
end

--- The entries of the constructor that a brace opens: { key: a token, which is a name or a bracket, or nil for an item;
--- first, last: the value's tokens }.
function constructors.entries(brace)
  local entries, token = {}, brace.after
  while token ~= brace.mate do
    local sign = (token.text == "[" and token.mate or token).after
    local key = sign.text == "=" and token or nil
    local first = key and sign.after or token
    local last = end_of_entry(first, brace.mate)
    entries[#entries + 1] = { key = key, first = first, last = last }
    token = last.after == brace.mate and brace.mate or last.after.after
  end
  return entries
end

local function note(forms, name, form)
  forms[name] = (forms[name] == nil or forms[name] == form) and form
end

-- A table with no name of its own is called after its holder, as "levels[]".
local function read_constructor(forms, brace, name, done)
  done[brace] = true
  local form
  for _, entry in ipairs(constructors.entries(brace)) do
    local is_named = entry.key and entry.key.kind == "name"
    form = not entry.key and "list" or form or not is_named and "map" or nil
    if entry.first.text == "{" and not is_named then read_constructor(forms, entry.first, name .. "[]", done) end
  end
  if form then note(forms, name, form) end
end

-- As in `names[1] = "Ann"` and `by_id[item.id] = item`.
local function is_assigned_by_key(bracket)
  local key = bracket.mate.before
  return bracket.mate.after.text == "=" and (key.kind == "number" and key == bracket.after or key.text == "id")
end

-- By name: "list" or "map", or false if the text has both.
local forms_in = tables.memo(function(text)
  local forms, assigned, done = {}, {}, {}
  for _, token in ipairs(load(text) and lexer.tokens(text) or {}) do
    local before = token.before
    if token.text == "{" and not done[token] then
      local name = before.text == "=" and before.before.text or before.text == "return" and ""
      if name then read_constructor(forms, token, name, done) end
    elseif token.text == "[" and before.kind == "name" and is_assigned_by_key(token) then
      assigned[before.text] = "map"
    end
  end
  return tables.copy(forms, assigned)
end, "v")

-- As in `rows[y] = rows[y] or {}`. Every file is searched for this, so it is not worth their tokens.
local function note_filled_on_demand(forms, text)
  for at in text:gmatch("()%] or ") do
    local name, keys = text:sub(math.max(at - 200, 1), at):match("=[^=[]-([%w_]+)(%[[^=]*%])$")
    if name and text:find(name .. keys .. " = ", 1, true) then
      name = name .. keys:gsub("%b[]", "[]"):sub(3)
      if forms[name] == nil then forms[name] = "map" end
    end
  end
end

--- Gives a function from the path to a table to "list" or "map", or to nil if the texts do not say. `edited` is a list,
--- and `all` has every file's.
function constructors.reader(edited, all)
  local forms
  return function(path)
    if not forms then
      forms = {}
      for _, text in ipairs(edited) do
        for name, form in next, forms_in[text] do note(forms, name, form) end
      end
      for file, text in next, all do
        if sources.is_project_file(file) then note_filled_on_demand(forms, text) end
      end
    end
    return forms[path:gsub("%b[]", "[]"):match("[^.]*$")] or nil
  end
end

return constructors
