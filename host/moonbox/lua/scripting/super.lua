-- Bare `super`. A method that mentions it gets an _ENV of its own, in which `super` stands for the parent of the
-- class that defines the method, and every other name is the global as before.
local fault = require "core.fault"
local sources = require "core.sources"

local super = {}

local function is_instance(value)
  local lookup = type(value) == "table" and debug.getmetatable(value)
  return lookup and rawget(lookup, "class") ~= nil
end

local function is_class(value)
  return type(value) == "table" and rawget(value, "__instanceDict") ~= nil
end

-- Not the parent itself, because `super:Spawn(self)` would then pass the parent as self.
local function stand_in(owner)
  local callers, proxy = {}, {}

  local function caller(name)
    return function(first, ...)
      local parent, second = rawget(owner, "super"), ...
      local method = parent[name]
      if not rawequal(first, proxy) then return method(first, ...) end
      if parent.__instanceDict[name] == nil then -- a static
        if is_class(second) then return method(...) end
        return method(parent, ...)
      end
      if not is_instance(second) then fault.raise("super:%s needs self. Write super.%s(self, ...).", name, name) end
      return method(...)
    end
  end

  return setmetatable(proxy, {
    __index = function(_, name)
      local parent = rawget(owner, "super")
      if not parent then fault.raise("%s has no parent class, so it has no super.", owner.name) end
      local value = parent[name]
      if type(value) ~= "function" then return value end
      callers[name] = callers[name] or caller(name)
      return callers[name]
    end,
    __eq = function(a, b) return rawequal(rawequal(a, proxy) and b or a, rawget(owner, "super")) end,
    __tostring = function() return tostring(rawget(owner, "super")) end,
  })
end

local function environment_of(method)
  for index = 1, math.huge do
    local name, value = debug.getupvalue(method, index)
    if name == nil or name == "_ENV" then return name and index, value end
  end
end

local function clone(method)
  local copy = load(string.dump(method), nil, "b")
  for index = 1, debug.getinfo(method, "u").nups do debug.upvaluejoin(copy, index, method, index) end
  return copy
end

--- The _ENV of a method of `owner`.
function super.environment(owner, globals)
  --- In a method, the parent of the class that defines it: `super.initialize(self)`, or `super:Spawn(self)`.
  ---@type table<string, any>
  return setmetatable({ super = stand_in(owner) }, { __index = globals, __newindex = globals, owner = owner })
end

--- Gives `value` back, ready to be a member of `owner`.
function super.bind(value, owner)
  if type(value) ~= "function" then return value end
  local file = debug.getinfo(value, "S").source:match("^@(.*%.lua)$")
  if file and sources.is_without("super", file) then return value end
  local index, environment = environment_of(value)
  -- Without debug information, a function's bytes hold a name only where it is a constant.
  if not index or rawequal(environment, _ENV) or not string.find(string.dump(value, true), "super", 1, true) then
    return value
  end
  local bound = debug.getmetatable(environment)
  bound = bound and rawget(bound, "owner") and bound
  if bound and bound.owner == owner then return value end
  if bound then value = clone(value) end -- a mixin's method, which has another parent in each class

  local own = super.environment(owner, bound and bound.__index or environment)
  debug.upvaluejoin(value, index, function() return own end, 1)
  return value
end

return super
