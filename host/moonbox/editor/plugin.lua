-- A plugin for the Lua language server. It reads `Crate = class("Crate", Body)` as if `---@class Crate: Body` stood
-- above it. It changes no file, and moonbox never runs it.

local function declared(line)
  local name, rest = line:match("^%s*[%w_ ]+=%s*class%s*%(?%s*[\"']([%a_][%w_]*)[\"'](.*)")
  if name then return name, rest:match("^%s*,%s*[%w_.]-([%w_]+)%s*%)") end
  local parent, child = line:match("^%s*[%w_ ]+=%s*[%w_.]-([%w_]+):subclass%s*%(?%s*[\"']([%a_][%w_]*)[\"']")
  return child, parent
end

local function annotations(name, parent)
  return ("---@class %s: %s\n---@overload fun(...): %s\n"):format(name, parent or "Object", name)
end

function OnSetText(_, text) -- luacheck: globals OnSetText
  local insertions = {}
  for start, line in text:gmatch("()([^\n]+)") do
    local name, parent = declared(line)
    if name and not text:find("%-%-%-%s*@class%s+" .. name .. "%f[^%w_]") then
      insertions[#insertions + 1] = { start = start, finish = start - 1, text = annotations(name, parent) }
    end
  end
  return insertions[1] and insertions
end
