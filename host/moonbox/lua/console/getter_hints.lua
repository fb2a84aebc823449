-- Warns of a typed line that reads as a field what an entity has only a getter for, such as `c.y`, and so gets nil.
local hints = require "scripting.hints"
local host = require "core.host"
local lexer = require "core.lexer"
local lookup = require "console.lookup"
local property = require "entities.property"
local records = require "entities.records"

local function getter_for(record, key)
  local spec = not hints.GETTERS[key] and property.all(record.class)[key]
  local getter = hints.GETTERS[key] or spec and not spec.field and spec.getter
  return getter and lookup.member(record.object, getter) and getter
end

--- `kept` is the line's scope.
return function(kept, code)
  for _, path in ipairs(select(2, lexer.tokens(code))) do
    local key, is_read = path[#path], #path > 1 and path.last.after.text ~= "="
    local record = is_read and records.find(records.ENTITY, lookup.path(kept, path, #path - 1))
    local getter = record and lookup.member(record.object, key) == nil and getter_for(record, key)
    if getter then
      local holder = table.concat(path, ".", 1, #path - 1)
      return host.warn(("%s.%s is nil, since it is no field. Use %s:%s()."):format(holder, key, holder, getter))
    end
  end
end
