-- Turns a query's expression into the source of a Lua function of an entity's record. Each name in it becomes a local,
-- so that running it looks nothing up twice.
local columns = require "query.columns"
local lexer = require "core.lexer"

local expression_text = {}

local CONSTANTS = { ["nil"] = true, ["true"] = true, ["false"] = true }

local FUNCTION = "local __column, __elsewhere, __present, __name_of = ... "
  .. "return function(__record) local self = __record.object %s return (%s\n) end"
local COLUMN = "local NAME = __column.NAME(__record)"
local FIELD = "local NAME = self.NAME if NAME == nil then NAME = __elsewhere(__record, 'NAME') end"

-- Whether a call, an index or a method follows.
local function goes_on(path)
  local after = path.last.after
  return after.kind == "string" or after.text == ":" or lexer.BRACKETS[after.text]
end

-- Lua refuses to order nil, but finds it unequal to anything. So the sides of ~= are checked, unless one is a constant.
local function needs_check(path)
  local before, after = path.first.before, path.last.after
  if columns.read[path[1]] and not path[2] then return false end
  if after.text == "~=" then return not CONSTANTS[after.after.text] end
  return before.text == "~=" and not CONSTANTS[before.before.text] and not goes_on(path)
end

-- The column is a name, but `class == Crate` is what people write.
local function is_class_of_row(path)
  local operator, after = path.first.before, path.last.after.text
  return (operator.text == "==" or operator.text == "~=") and operator.before.text == "class"
    and not (operator.before.is_field or goes_on(path) or after == ".." or after == "+")
end

--- For a well-formed expression, gives the source, the names that it expects an entity or the globals to have, and the
--- expression as it stands in that source.
function expression_text.translate(text)
  local tokens, paths = lexer.tokens(text)
  local locals, names, declared, has_function = {}, {}, { self = true, _ENV = true }, false
  local pieces, copied = {}, 1
  for _, token in ipairs(tokens) do has_function = has_function or token.text == "function" end
  for _, path in ipairs(paths) do
    local name, after = path[1], path.first.after
    if not declared[name] then locals[#locals + 1] = (columns.read[name] and COLUMN or FIELD):gsub("NAME", name) end
    local is_called = after.text == "(" -- an error tells of a missing function
    if name == "self" then
      names[#names + 1] = after.after.is_field and after.after.text or nil
    elseif not (declared[name] or columns.read[name] or is_called or has_function) then
      names[#names + 1] = name
    end
    declared[name] = true
    local wrapper = is_class_of_row(path) and "__name_of" or needs_check(path) and "__present"
    if wrapper then
      local from, to = path.first.from, path.last.to
      pieces[#pieces + 1] = ("%s%s(%s)"):format(text:sub(copied, from - 1), wrapper, text:sub(from, to))
      copied = to + 1
    end
  end
  local checked = table.concat(pieces) .. text:sub(copied)
  return FUNCTION:format(table.concat(locals, " "), checked), names, checked
end

return expression_text
