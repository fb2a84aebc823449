-- Check: what a test can ask of a value. A failure says what it got and what it wanted.
local deep = require "scripting.deep"
local fault = require "core.fault"
local guard = require "core.guard"
local ordered = require "core.ordered"
local validators = require "scripting.validators"

local is_plain, show = validators.is_plain, fault.show

local function compare(actual, expected)
  if actual == expected then return true end
  return is_plain(actual) and is_plain(expected) and actual, expected
end

--- What a test can ask of a value. A failure says what it got and what it wanted.
local Check = {}

--- The two must be equal. Plain tables are compared by their contents, and all else with ==.
---@param actual any
---@param expected any
function Check.Equal(actual, expected)
  local path, got, wanted = deep.difference(actual, expected, compare)
  if not path then return end
  for index, key in ipairs(path) do path[index] = type(key) == "string" and "." .. key or ("[%s]"):format(show(key)) end
  local shown = show
  if show(got) == show(wanted) and type(got) == "number" then shown = function(x) return ("%.17g"):format(x) end end
  local where = path[1] and " at " .. table.concat(path) or ""
  fault.raise("Check.Equal got %s%s, and expected %s.", shown(got), where, shown(wanted))
end

local function is_near(actual, expected, within)
  if type(expected) ~= "table" then
    validators.need("Check.Near", validators.number, expected)
    return type(actual) == "number" and math.abs(actual - expected) <= within
  end
  if type(actual) ~= "table" or #actual ~= #expected then return false end
  for key, item in ordered.pairs(expected) do
    if not is_near(actual[key], item, within) then return false end
  end
  return true
end

--- Two numbers, or two tables of numbers such as `{ entity:GetPos() }`, must be close.
---@param actual any
---@param expected number|table
---@param within? number 1e-6 unless given
function Check.Near(actual, expected, within)
  within = validators.need("Check.Near", validators.amount, within or 1e-6)
  if is_near(actual, expected, within) then return end
  fault.raise("Check.Near got %s, and expected %s within %s.", show(actual), show(expected), show(within))
end

--- A number must be in a range, ends included.
---@param actual any
---@param least number
---@param most number
function Check.Between(actual, least, most)
  if type(least) ~= "number" or type(most) ~= "number" then
    fault.raise("Check.Between needs a value and two numbers, got %s.", fault.show_all(actual, least, most))
  end
  if type(actual) == "number" and least <= actual and actual <= most then return end
  fault.raise("Check.Between got %s, and expected %s to %s.", show(actual), show(least), show(most))
end

--- `action` must raise an error, with `text` in its message if that is given.
---@param action function
---@param text? string
function Check.Raises(action, text)
  if type(action) ~= "function" then fault.raise("Check.Raises needs a function to call, got %s.", show(action)) end
  text = text ~= nil and validators.need("Check.Raises", validators.text, text)
  local ok, raised = pcall(action)
  guard.check()
  if ok then fault.raise("Check.Raises expected an error, and there was none.") end
  if text and not tostring(raised):gsub("^[^\n]-:%d+: ", ""):find(text, 1, true) then
    fault.raise("Check.Raises expected an error with %s in it, and got: %s", show(text), tostring(raised))
  end
end

return Check
