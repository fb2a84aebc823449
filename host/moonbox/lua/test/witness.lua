-- For a failure: the line that failed, and the values of the variables and fields that it names.
local environment = require "scripting.environment"
local fault = require "core.fault"
local sources = require "core.sources"

local MOST_VALUES = 8

-- `level` is as the caller counts.
local function variables_at(level)
  local found, running = {}, debug.getinfo(level + 1, "f").func
  for index = 1, math.huge do
    local name, value = debug.getupvalue(running, index)
    if not name then break end
    found[name] = { value }
  end
  for index = 1, math.huge do
    local name, value = debug.getlocal(level + 1, index)
    if not name then break end
    found[name] = { value }
  end
  return found
end

local function value_of(chain, variables)
  local first = chain:match("^[%w_]+")
  local global = rawget(environment.globals, first)
  local value = (variables[first] or { global })[1]
  if not variables[first] and (global == nil or environment.moonbox[first] or first == "Check") then return false end
  for key in chain:gmatch("%.([%w_]+)") do value = value[key] end
  return type(value) ~= "function", value
end

--- Call from a message handler. Gives lines of text.
return function()
  local file, number, level = fault.caller()
  if not file then return {} end
  local variables, code = variables_at(level), sources.line(file, number)
  local lines, seen = { code }, {}
  local bare = code:gsub('"[^"]*"', ""):gsub("'[^']*'", ""):gsub("%-%-.*", ""):gsub("%.%.", " "):gsub(":[%w_]+", "")
  for chain in bare:gmatch("%f[%w_.][%a_][%w_.]*") do
    local ok, is_data, value = pcall(value_of, chain, variables)
    if ok and is_data and not seen[chain] and #lines <= MOST_VALUES then
      seen[chain], lines[#lines + 1] = true, ("  %s = %s"):format(chain, fault.show(value))
    end
  end
  return lines
end
