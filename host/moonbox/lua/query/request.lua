-- The entity table, as Python asks for it.
local Entities = require "entities.entity_table"
local export = require "query.export"
local expressions = require "query.expressions"
local query = require "query.query"

local request = {}

function request.entities()
  return export.these(Entities.All())
end

--- Sandbox.query.
function request.query(owner, where, order_by, direction, limit, selected)
  expressions.forget_hints()
  local asked = query.start(owner)
  if where ~= nil then asked = asked:Where(where) end
  if order_by ~= nil then asked = asked:OrderBy(order_by, direction) end
  if limit ~= nil then asked = asked:Limit(limit) end
  if selected ~= nil then asked = asked:Select(selected) end
  return export.these(asked)
end

return request
