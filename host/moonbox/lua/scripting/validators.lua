-- Checks of the values that calls take. A validator's `parse` gives the value as the engine keeps it, or nil if it is
-- bad. These ranges are all that stands between a script and pymunk, which aborts on a bad number.
-- A setting's validator has a `type` for editors: a LuaLS type, or { takes, gives: if the getter's is another,
-- parts: the names of its numbers, where it is several }.
local class = require "scripting.class"
local environment = require "scripting.environment"
local fault = require "core.fault"
local layouts = require "core.layouts"
local ordered = require "core.ordered"
local sources = require "core.sources"
local spelling = require "core.spelling"
local state = require "core.state"

local validators = {}

local type = type

local LARGEST = layouts.LARGEST
validators.LARGEST = LARGEST

--- Whether it is a table with no metatable: data, and no object.
function validators.is_plain(value)
  return type(value) == "table" and not debug.getmetatable(value)
end

--- Numbers from `low` to `high`.
function validators.range(needs, low, high)
  return {
    needs = needs,
    type = "number",
    parse = function(value)
      if type(value) == "number" and value >= low and value <= high then return value end
    end,
    limits = function(value)
      local plausible = type(value) == "number" and math.abs(value) < math.huge and (low < 0 or value > 0)
      return plausible and (value < low or value > high) and (" from %g to %g"):format(low, high)
    end,
  }
end

validators.number = validators.range("a number", -LARGEST, LARGEST)
validators.positive = validators.range("a positive number", 1e-9, LARGEST)
validators.size = validators.range("a positive number", 1e-3, 1e9)
validators.amount = validators.range("a number that is not negative", 0, 1e6)

-- Clamps a number that is less than `slack` outside 0 to 255.
local function clamped(slack)
  return function(value)
    local is_near = type(value) == "number" and value > -slack and value < 255 + slack
    return is_near and (value < 0 and 0 or value > 255 and 255 or value) or nil
  end
end

local channel, alpha = clamped(1), clamped(math.huge)
validators.alpha = { needs = "a number from 0 to 255", type = "number", parse = alpha }

--- Whole numbers from `low` to `high`.
function validators.whole(low, high, needs)
  return {
    needs = needs or ("a whole number from %d to %d"):format(low, high),
    type = "integer",
    parse = function(value)
      local whole = type(value) == "number" and math.tointeger(value)
      if whole and whole >= low and whole <= high then return whole end
    end,
  }
end

local function of_type(lua_type, needs)
  return {
    needs = needs,
    type = lua_type,
    parse = function(value)
      if type(value) == lua_type then return value end
    end,
  }
end

validators.integer = validators.whole(math.mininteger, math.maxinteger, "a whole number")
validators.count = validators.whole(0, math.maxinteger, "a whole number that is not negative")
validators.flag = of_type("boolean", "true or false")
validators.text = of_type("string", "a string")
validators.callback = of_type("function", "a function")

validators.vector = {
  needs = "two numbers",
  type = { takes = "number[]", parts = "x y" },
  parse = function(x, y)
    if y == nil and type(x) == "table" and x[3] == nil then x, y = x[1], x[2] end
    if type(x) ~= "number" or type(y) ~= "number" then return nil end
    if x >= -LARGEST and x <= LARGEST and y >= -LARGEST and y <= LARGEST then return x + 0.0, y + 0.0 end
  end,
  limits = function(x, y)
    if type(x) == "table" then x, y = x[1], x[2] end
    return validators.number.limits(x) or validators.number.limits(y)
  end,
}

local function hex_color(text)
  local digits = text:match("^#(%x+)$") or ""
  if #digits == 3 then digits = digits:gsub(".", "%0%0") end
  if #digits ~= 6 and #digits ~= 8 then return nil end
  local function byte(at) return tonumber(digits:sub(at, at + 1), 16) end
  return byte(1), byte(3), byte(5), byte(7)
end

validators.color = {
  needs = 'three or four numbers from 0 to 255, or "#rrggbb"',
  type = { takes = "string|number[]", parts = "r g b a?" },
  parse = function(r, g, b, a)
    if type(r) == "string" then return hex_color(r) end
    if type(r) == "table" then r, g, b, a = r[1], r[2], r[3], r[4] end
    r, g, b = channel(r), channel(g), channel(b)
    if not (r and g and b and (a == nil or alpha(a))) then return nil end
    if math.max(r, g, b) == 1 then fault.warn("color", "colours go from 0 to 255, not to 1, so this one is black.") end
    return r, g, b, alpha(a)
  end,
}

function validators.choice(...)
  local names, quoted = {}, {}
  for index, name in ipairs { ... } do names[name], quoted[index] = true, ('"%s"'):format(name) end
  return {
    needs = table.concat(quoted, ", ", 1, #quoted - 1) .. " or " .. quoted[#quoted],
    type = table.concat(quoted, "|"),
    names = names,
    parse = function(value) return names[value] and value or nil end,
  }
end

--- A global that is nil on the line that made this call: a nil argument is then a typo, not a choice.
function validators.undefined_global()
  local file, line = fault.caller()
  return file and environment.undefined_in(sources.line(file, line))
end

--- A validator that also takes nil or false for "none", which it gives as false.
function validators.optional(validator)
  return {
    needs = validator.needs,
    type = { optional = validator.type },
    parse = function(value, ...)
      if value == false or value == nil and not validators.undefined_global() then return false end
      return validator.parse(value, ...)
    end,
  }
end

--- The name of a call as a message gives it: Crate:SetMass.
function validators.call_name(self, method)
  local owner = class.of(self)
  return owner and owner.name .. ":" .. method or method
end

local function passes_library(first)
  for _, library in next, environment.moonbox do
    if rawequal(first, library) and type(library) == "table" and not class.is_class(library) then return true end
  end
end

--- Raises the error for arguments that `validator` refused. `fix` is a sentence, or nil.
function validators.reject(call, validator, fix, ...)
  if passes_library((...)) then
    call = call:gsub("'s .*", "")
    fault.raise("%s takes a dot, not a colon: write %s(...).", call, call)
  end
  fault.raise("%s needs %s%s, got %s.%s%s", call, validator.needs, validator.limits and validator.limits(...) or "",
    fault.show_all(...), validator.names and spelling.suggest(..., validator.names) or "", fix and " " .. fix or "")
end

--- What `validator` parses, or an error.
function validators.need(call, validator, ...)
  if validator.parse(...) == nil then validators.reject(call, validator, nil, ...) end
  return validator.parse(...)
end

local function reject_options(call, known, given)
  for key, value in ordered.pairs(given) do
    if not known[key] then
      fault.raise("%s has no option %s.%s Its options are named: %s.", call, fault.show(key),
        spelling.suggest(key, known), table.concat(ordered.keys(known), ", "))
    end
    validators.need(("%s's %s"):format(call, key), known[key], value)
  end
end

--- Raises unless `given` is nil, or a table whose values each pass the validator that `known` has for its key.
function validators.options(call, known, given)
  if given == nil then return end
  if type(given) ~= "table" then validators.reject(call, { needs = "a table of options last" }, nil, given) end
  for key, value in next, given do
    if not known[key] or known[key].parse(value) == nil then reject_options(call, known, given) end
  end
end

--- For a call that changes the world, before it does: a run must come out the same with or without a window.
function validators.not_drawing(call)
  if not state.drawing then return end
  local place = state.drawing == true and "Draw, which only draws" or state.drawing .. ", which only looks"
  fault.raise("%s cannot be called from %s. Move it to Think.", call, place)
end

--- `need`, for a call that changes the world.
function validators.accept(call, validator, ...)
  validators.not_drawing(call)
  return validators.need(call, validator, ...)
end

return validators
