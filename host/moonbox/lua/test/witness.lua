-- For a failure: the line that failed, and the values of the variables and fields that it names.
local environment = require "scripting.environment"
local fault = require "core.fault"
local lexer = require "core.lexer"
local sources = require "core.sources"

local MOST_VALUES = 8

local function value_of(path, variables)
  local name = path[1]
  local value = rawget(environment.globals, name)
  if variables[name] then
    value = variables[name][2]
  elseif value == nil or environment.moonbox[name] or name == "Check" then
    return false
  end
  for index = 2, #path do value = value[path[index]] end
  return type(value) ~= "function", value
end

--- Call from a message handler. Gives lines of text.
return function()
  local file, number = fault.caller()
  if not file then return {} end
  local variables, seen, lines = {}, {}, { sources.line(file, number) }
  for _, variable in ipairs(fault.variables()) do variables[variable[1]] = variable end
  for _, path in ipairs(select(2, lexer.tokens(lines[1]))) do
    local text, ok, is_data, value = table.concat(path, "."), pcall(value_of, path, variables)
    if ok and is_data and not seen[text] and #lines <= MOST_VALUES then
      seen[text], lines[#lines + 1] = true, ("  %s = %s"):format(text, fault.show(value))
    end
  end
  return lines
end
