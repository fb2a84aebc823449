-- Compares and copies values, tables by what they hold.
local class = require "scripting.class"
local state = require "core.state"
local validators = require "scripting.validators"

local deep = {}

local is_plain = validators.is_plain

--- Whether two values are equal, plain tables by what they hold.
function deep.equal(a, b, seen)
  if rawequal(a, b) or a ~= a and b ~= b then return true end
  if not (is_plain(a) and is_plain(b)) then return false end
  seen = seen or {}
  if seen[a] then return true end
  seen[a] = true
  for key, value in next, a do
    if not deep.equal(value, b[key], seen) then return false end
  end
  for key in next, b do
    if a[key] == nil then return false end
  end
  return true
end

--- What is shared by its nature (an entity, a sprite, a class) is not copied.
local function copy(value, copies)
  if type(value) ~= "table" or state.records[value] or class.is_class(value) then return value end
  copies = copies or {}
  if not copies[value] then
    local result = {}
    copies[value] = result
    for key, item in next, value do result[key] = copy(item, copies) end
    debug.setmetatable(result, debug.getmetatable(value))
  end
  return copies[value]
end
deep.copy = copy

return deep
