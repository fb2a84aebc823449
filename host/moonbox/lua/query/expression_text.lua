-- Turns a query's expression into the source of a Lua function of an entity's record. Each name in it becomes a local,
-- so that running it looks nothing up twice.
local columns = require "query.columns"

local expression_text = {}

local CONSTANTS = { ["nil"] = true, ["true"] = true, ["false"] = true }

local FUNCTION = "local __column, __elsewhere, __present, __name_of = ... "
  .. "return function(__record) local self = __record.object %s return (%s\n) end"
local COLUMN = "local NAME = __column.NAME(__record)"
local FIELD = "local NAME = self.NAME if NAME == nil then NAME = __elsewhere(__record, 'NAME') end"

-- Where the string or comment that starts at `at` ends; nil if none starts there.
local function literal_end(text, at)
  local level = text:match("^%[(=*)%[", at) or text:match("^%-%-%[(=*)%[", at)
  if level then return select(2, text:find("]" .. level .. "]", at, true)) end
  if text:find("^%-%-", at) then return text:find("\n", at) or #text end
  local quote = text:match("^[\"']", at)
  while quote do
    at = text:find("[\\" .. quote .. "]", at + 1)
    if text:sub(at, at) == quote then return at end
    at = at + 1
  end
end

-- The text at the same length, in which no string or comment has a name, and a dot is always a field's.
local function masked(text)
  local pieces, at = {}, 1
  while at <= #text do
    local last = literal_end(text, at)
    pieces[#pieces + 1] = last and ("$"):rep(last - at + 1) or text:sub(at, at)
    at = (last or at) + 1
  end
  return (table.concat(pieces):gsub("%.%.", "++"))
end

local function is_variable(name)
  return name ~= "_ENV" and load("local " .. name) ~= nil
end

-- Lua refuses to order nil, but finds it unequal to anything. So the sides of ~= are checked, unless one is a constant.
local function needs_check(before, after)
  if after:find("^%s*~=") then return not CONSTANTS[after:match("^%s*~=%s*([%w_]*)")] end
  return before:find("~=%s*$") and not CONSTANTS[before:match("([%w_]*)%s*~=%s*$")] and not after:find("^%s*[[({:$]")
end

-- The column is a name, but `class == Crate` is what people write.
local function is_class_of_row(before, after)
  return before:find("%f[%w_.]class%s*[=~]=%s*$") and not after:find("^%s*[[({:$+]")
end

--- For a well-formed expression, gives the source, the names that it expects an entity or the globals to have, and the
--- expression as it stands in that source.
function expression_text.translate(text)
  local code, locals, names, declared = masked(text), {}, {}, { self = true }
  local pieces, copied = {}, 1
  for from, path, to in code:gmatch("()%f[%w_.]([%a_][%w_.]*)()") do
    local name, before, after = path:match("^[%w_]+"), code:sub(1, from - 1), code:sub(to)
    if is_variable(name) and not before:find("[.:]%s*$") then
      if not declared[name] then locals[#locals + 1] = (columns.read[name] and COLUMN or FIELD):gsub("NAME", name) end
      local is_called = path == name and after:find("^%s*%(") -- an error tells of a missing function
      if name == "self" then
        names[#names + 1] = code:match("^self%s*[.:]%s*([%w_]+)", from)
      elseif not (declared[name] or columns.read[name] or is_called or code:find("%f[%w_]function%f[^%w_]")) then
        names[#names + 1] = name
      end
      declared[name] = true
      local wrapper = is_class_of_row(before, after) and "__name_of"
        or not columns.read[path] and needs_check(before, after) and "__present"
      if wrapper then
        pieces[#pieces + 1] = ("%s%s(%s)"):format(text:sub(copied, from - 1), wrapper, text:sub(from, to - 1))
        copied = to
      end
    end
  end
  local checked = table.concat(pieces) .. text:sub(copied)
  return FUNCTION:format(table.concat(locals, " "), checked), names, checked
end

return expression_text
