-- A plugin for the Lua language server. It reads `Crate = class("Crate", Body)` as if `---@class Crate: Body` stood
-- above it, and the keys of `Crate.defaults` as fields. It changes no file, and moonbox never runs it.

-- Filled in with the keys that call a setter, and so make no field.
local SETTINGS = ""

--- The name of the class that a line defines, and its parent's.
local function defined_on(line)
  local call = line:match("^[%w_%s]+=%s*(.*)") or ""
  local name, rest = call:match("^class%s*%(?%s*[\"']([%a_][%w_]*)[\"'](.*)")
  if name then return name, rest:match("^%s*,%s*[%w_.]-([%w_]+)%s*%)") or "Object" end
  local parent, child = call:match("^[%w_.]-([%w_]+):subclass%s*%(?%s*[\"']([%a_][%w_]*)[\"']")
  return child, parent
end

local function has_tag(text, tag, name)
  return text:gsub("(@class)%s+%b()", "%1"):find("@" .. tag .. "%s+" .. name .. "%f[^%w_.]") ~= nil
end

local function own_keys(text, name)
  local code = text:gsub('"[^"\n]*"', '""'):gsub("%-%-[^\n]*", "")
  local defaults = code:match("%f[%w_]" .. name .. "%.defaults%s*=%s*(%b{})") or "{}"
  local keys = {}
  for key in (defaults:sub(1, 1) .. defaults:sub(2):gsub("%b{}", "")):gmatch("[{,;]%s*([%a_][%w_]*)%s*=[^=]") do
    if not SETTINGS:find("%f[%w_]" .. key .. "%f[^%w_]") then keys[#keys + 1] = key end
  end
  return keys
end

local function additions(text, name, parent)
  local props = { ("---@class %s.Props: %s.Props, Object.Props"):format(name, parent) }
  local class = { "---@class " .. name, ("---@overload fun(props?: %s.Props|any, ...): %s"):format(name, name) }
  if not has_tag(text, "field", "defaults") then class[3] = ("---@field defaults %s.Props"):format(name) end
  for _, key in ipairs(own_keys(text, name)) do
    props[#props + 1] = ("---@field %s? any"):format(key)
    if not has_tag(text, "field", key) then class[#class + 1] = ("---@field %s any"):format(key) end
  end
  return ("\n\n%s\n\n%s\n\n"):format(table.concat(props, "\n"), table.concat(class, "\n"))
end

-- A parent may be in a variable that is not named after it, and two files may define one class.
local QUIET = "---@diagnostic %s: undefined-doc-class, assign-type-mismatch, duplicate-doc-field\n"

function OnSetText(_, text) -- luacheck: globals OnSetText
  local insertions = {}
  local function insert(at, words) insertions[#insertions + 1] = { start = at, finish = at - 1, text = words } end

  for first, line, past in text:gmatch("()([^\r\n]+)()") do
    local name, parent = defined_on(line)
    if name and name ~= parent then -- class("Player", moonbox.Player) only adds to Player
      local declaration = ("---@class %s: %s, Object\n"):format(name, parent)
      insert(first, QUIET:format("disable") .. (has_tag(text, "class", name) and "" or declaration))
      insert(past, additions(text, name, parent) .. QUIET:format("enable"))
    end
  end
  return insertions[1] and insertions
end
