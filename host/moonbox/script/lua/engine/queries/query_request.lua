-- Python's Sandbox.query.
local export = require "export"
local expressions = require "expressions"
local query = require "query"
local requests = require "requests"

function requests.query(owner, where, order_by, direction, limit, selected)
  expressions.forget_hints()
  local asked = query.start(owner)
  if where ~= nil then asked = asked:Where(where) end
  if order_by ~= nil then asked = asked:OrderBy(order_by, direction) end
  if limit ~= nil then asked = asked:Limit(limit) end
  if selected ~= nil then asked = asked:Select(selected) end
  return export.these(asked)
end
