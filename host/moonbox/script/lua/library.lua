-- The standard library as scripts have it: an allow-list, with no way out to Python, processes or files.
local environment = require "environment"
local errors = require "errors"
local fault = require "fault"
local host = require "host"
local ordered = require "ordered"
local random = require "random"

local UNCHANGED = {
  "assert", "error", "getmetatable", "ipairs", "next", "rawequal", "rawget", "rawlen", "rawset", "select", "tonumber",
  "tostring", "type", "_VERSION",
}

local function copy(library, changes)
  local result = {}
  for name, value in next, library do result[name] = value end
  for name, value in next, changes or {} do result[name] = value end
  return result
end

local function print_values(...)
  local texts = table.pack(...)
  for index = 1, texts.n do texts[index] = tostring(texts[index]) end
  host.print(table.concat(texts, "\t"))
end

local function protected_call(callee, ...)
  if type(callee) ~= "function" then return pcall(callee, ...) end
  return xpcall(callee, errors.explain, ...)
end

local function explained_call(callee, handler, ...)
  if type(handler) ~= "function" then fault.raise("xpcall needs a handler function, got %s.", fault.show(handler)) end
  return xpcall(callee, function(raised) return handler(errors.explain(raised)) end, ...)
end

-- A finalizer runs at a moment that differs from run to run, and nothing can interrupt it.
local function set_metatable(subject, meta)
  if type(meta) == "table" and rawget(meta, "__gc") ~= nil then
    fault.raise("__gc is not available to scripts. For an entity, use OnRemove.")
  end
  return setmetatable(subject, meta)
end

local function collect(option)
  if option == nil or option == "collect" or option == "count" or option == "step" then
    return collectgarbage(option or "collect")
  end
  return 0 -- the collector's settings are the engine's
end

local function install(globals)
  for _, name in ipairs(UNCHANGED) do globals[name] = _G[name] end
  globals.coroutine, globals.string, globals.utf8 = copy(coroutine), copy(string), copy(utf8)
  globals.math = copy(math, { atan2 = math.atan, random = random.random, randomseed = random.seed })
  globals.table = copy(table, { sort = ordered.sort })
  globals.os = { clock = os.clock, date = os.date, time = os.time }
  globals.debug = { traceback = debug.traceback }
  globals.pairs, globals.unpack = ordered.pairs, table.unpack
  globals.pcall, globals.xpcall = protected_call, explained_call
  globals.setmetatable, globals.collectgarbage = set_metatable, collect
  globals.print, globals.warn = print_values, function(...) host.warn(table.concat { ... }) end
  function globals.load(chunk, name, _, ...)
    return load(chunk, name, "t", select("#", ...) > 0 and ... or globals)
  end
end

install(environment.built_in)
install(environment.globals)

-- A script may add to `string` and call the new method on any string, but the standard methods, which the engine
-- uses too, stay as they are.
local strings = getmetatable("")
strings.__index = setmetatable(copy(string), { __index = environment.globals.string })
strings.__metatable = { __index = environment.globals.string }
