-- The table of named options that ends a call.
local fault = require "core.fault"
local ordered = require "core.ordered"
local spelling = require "core.spelling"
local validators = require "scripting.validators"

local options = {}

local function is_bad(known, key, value)
  return not known[key] or known[key].parse(value) == nil
end

local function reject(call, known, given)
  for key, value in ordered.pairs(given) do
    if not known[key] then
      fault.raise("%s has no option %s.%s Its options are named: %s.", call, fault.show(key),
        spelling.suggest(key, known), table.concat(ordered.keys(known), ", "))
    end
    validators.need(("%s's %s"):format(call, key), known[key], value)
  end
end

--- Raises unless `given` is nil, or a table whose values are each of the type that `known` has for its key.
function options.check(call, known, given)
  if given == nil then return end
  if type(given) ~= "table" then validators.reject(call, { needs = "a table of options last" }, nil, given) end
  for key, value in next, given do
    if is_bad(known, key, value) then reject(call, known, given) end
  end
end

return options
