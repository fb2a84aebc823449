-- What `getmetatable("")` gives scripts. The real one serves every engine in the Lua state, so they take turns with it,
-- and it takes from a script only operators and `__index`.
local environment = require "scripting.environment"
local tables = require "core.tables"

local string_metatable = {}

local OPERATORS = tables.set [[__add __sub __mul __div __mod __pow __unm __idiv __band __bor __bxor __shl __shr __bnot
  __concat __call __lt __le]]

local real = debug.getmetatable("")
real.standard = real.standard or tables.copy(real) -- as Lua made it, before the first engine

local own = {} -- what scripts have set
string_metatable.own = own
environment.pristine[own] = {}

local methods

local function index(text, key)
  local found, handler = methods[key], rawget(own, "__index")
  if found ~= nil then return found end
  if type(handler) == "function" then return handler(text, key) end
  if type(handler) == "table" then return handler[key] end
end

local forwarders = tables.memo(function(name)
  return function(...) return (rawget(own, name) or real.standard[name])(...) end
end)

--- Takes this engine's turn. Call it again when `own` has been changed with rawset.
function string_metatable.claim()
  for name in next, OPERATORS do real[name] = rawget(own, name) and forwarders[name] or real.standard[name] end
  real.__index, real.__metatable = rawget(own, "__index") and index or methods, own
end

--- A script may add to `string` and call the new method on any string, but the `standard` methods, which the engine
--- uses too, stay as they are.
function string_metatable.install(standard)
  local library = environment.globals.string
  methods = setmetatable(standard, { __index = library })
  setmetatable(own, {
    __index = tables.copy({ __index = library }, tables.copy(real.standard)),
    __newindex = function(_, name, handler)
      rawset(own, name, handler)
      string_metatable.claim()
    end,
  })
  string_metatable.claim()
end

return string_metatable
