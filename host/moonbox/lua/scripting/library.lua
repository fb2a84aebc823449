-- The standard library as scripts have it: an allow-list, with no way out to Python, processes or files.
local environment = require "scripting.environment"
local errors = require "scripting.errors"
local fault = require "core.fault"
local fingerprint = require "scripting.fingerprint"
local guard = require "core.guard"
local host = require "core.host"
local ordered = require "core.ordered"
local provenance = require "scripting.provenance"
local random = require "scripting.random"
local sources = require "core.sources"
local state = require "core.state"
local string_metatable = require "scripting.string_metatable"
local tables = require "core.tables"

local library = {}

--- Called after a script's `setmetatable` and `rawset`, which may give an entity other hooks.
function library.on_set_metatable(_subject) end
function library.on_rawset(_subject, _key) end

local copy, next = tables.copy, next

local UNCHANGED = {
  "assert", "error", "getmetatable", "ipairs", "next", "rawequal", "rawget", "rawlen", "select", "tonumber",
  "tostring", "type", "_VERSION",
}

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
  -- Nothing could interrupt a handler that ran for the guard's own error.
  return xpcall(callee, function(raised) return guard.stop and raised or handler(errors.explain(raised)) end, ...)
end

-- A finalizer runs at a moment that differs from run to run, and nothing can interrupt it.
local function set_metatable(subject, meta)
  if type(meta) == "table" and rawget(meta, "__gc") ~= nil then
    fault.raise("__gc is not available to scripts. For an entity, use OnRemove.")
  end
  setmetatable(subject, meta)
  library.on_set_metatable(subject)
  return subject
end

function library.rawset(subject, key, ...)
  rawset(subject, key, ...)
  library.on_rawset(subject, key)
  return subject
end

-- The collector's settings are the engine's, so these options only answer.
local COLLECTOR_ANSWERS = {
  isrunning = true, incremental = "generational", generational = "generational", stop = 0, restart = 0, setpause = 0,
  setstepmul = 0,
}

local function collect(option)
  return COLLECTOR_ANSWERS[option] or collectgarbage(option)
end

local bodies = setmetatable({}, { __mode = "k" }) -- by coroutine; debug cannot see into one that has not started
library.bodies = bodies

local function create_coroutine(body)
  local thread = guard.watch(coroutine.create(body))
  bodies[thread] = body
  return thread
end

-- While history runs a tick again, it says which coroutines must be left as they are.
library.is_frozen = nil

local function resume(thread, ...)
  if library.is_frozen and library.is_frozen(thread) then return true end
  return coroutine.resume(thread, ...)
end

local function close(thread)
  if library.is_frozen and library.is_frozen(thread) then return true end
  return coroutine.close(thread)
end

local function status(thread)
  if library.is_frozen then library.is_frozen(thread) end
  return coroutine.status(thread)
end

local function unwrap(thread, ok, ...)
  if ok then return ... end
  if coroutine.status(thread) == "dead" and not guard.stop then coroutine.close(thread) end
  error(errors.passed_on(..., debug.getinfo(2, "Sl")), 0)
end

local function wrap_coroutine(body)
  local thread = create_coroutine(body)
  return function(...) return unwrap(thread, resume(thread, ...)) end
end

--- The coroutine that a value is, or that it resumes as a function from `coroutine.wrap`; else nil.
function library.coroutine_of(value)
  if type(value) ~= "function" then return type(value) == "thread" and value or nil end
  local name, thread = debug.getupvalue(value, 2)
  return name == "thread" and sources.is_engine(debug.getinfo(value, "S")) and thread or nil
end

-- No hook runs inside a C function, and these two can loop for years in one without using any memory.
local MOST_MOVED = 1e8

local function repeat_string(text, count, separator)
  return string.rep(text, text == "" and (separator or "") == "" and 0 or count, separator)
end

local function move_items(from, first, last, ...)
  if tonumber(first) and tonumber(last) and last + 0.0 - first > MOST_MOVED then
    fault.raise("table.move can move %d items at once, and no more.", MOST_MOVED)
  end
  return table.move(from, first, last, ...)
end

-- A file's top level sees the same clock when a reload runs it again.
local function recalled(name)
  return function(...)
    local reading = host.read_clock(name, ...)
    if type(reading) == "table" or select("#", ...) > (name == "date" and 1 or 0) then return reading end
    return provenance.recall(name .. (... or ""), function() return reading end, true)
  end
end

-- History sets this, since a tick that runs again must meet such keys in the same order, wherever they now lie.
library.keeps_order = false

local ages, newest = setmetatable({}, { __mode = "k" }), 0 -- by key: the order in which `pairs` first met them

local function is_older(a, b)
  return ages[a] < ages[b]
end

local function sort_by_age(keys, subject)
  local new = tables.map(keys, function(key) return not ages[key] and key end)
  if new[2] then fingerprint.sort(new, subject, state.records) end
  for _, key in ipairs(new) do ages[key], newest = newest + 1, newest + 1 end
  table.sort(keys, is_older)
end

-- And it meets keys that are tables or functions in the same order. In play, sorting those would cost too much.
function ordered.on_unordered(keys, subject)
  if provenance.file() then return fingerprint.sort(keys, subject, state.records) end
  if library.keeps_order and state.ticking then sort_by_age(keys, subject) end
end

--- What `next` is while a project's files start. Play has Lua's own: see `checkpoints.release_next`.
function library.ordered_next(subject, key)
  if not provenance.file() then return next(subject, key) end
  return ordered.next(subject, key)
end

--- Call before a project's files run.
function library.order_next()
  if rawequal(rawget(environment.globals, "next"), next) then environment.globals.next = library.ordered_next end
end

local function install(globals)
  for _, name in ipairs(UNCHANGED) do globals[name] = _G[name] end
  globals.coroutine = copy({
    create = create_coroutine, wrap = wrap_coroutine, resume = resume, close = close, status = status,
  }, copy(coroutine))
  globals.string, globals.utf8 = copy({ rep = repeat_string }, copy(string)), copy(utf8)
  --- Lua's `math`, with one more function for those who come from LÖVE.
  ---@class mathlib
  ---@field atan2 fun(y: number, x: number): number the same as `math.atan`
  globals.math = copy({ atan2 = math.atan, random = random.random, randomseed = random.seed }, copy(math))
  globals.table = copy({ move = move_items, sort = ordered.sort }, copy(table))
  --- The clock. The rest of Lua's `os` is not there.
  ---@class oslib
  ---@field clock fun(): number seconds of processor time
  ---@field date fun(format?: string, time?: integer): any a time as text, or as a table
  ---@field time fun(date?: table): integer seconds since 1970
  globals.os = { clock = recalled "clock", date = recalled "date", time = recalled "time" }
  --- The rest of Lua's `debug` is not there.
  ---@class debuglib
  ---@field traceback fun(message?: any, level?: integer): string the calls that led here
  globals.debug = { traceback = debug.traceback }
  --- The same as `table.unpack`.
  ---@type fun(list: table, first?: integer, last?: integer): ...
  globals.pairs, globals.unpack = ordered.pairs, table.unpack
  globals.pcall, globals.xpcall = protected_call, explained_call
  globals.setmetatable, globals.rawset, globals.collectgarbage = set_metatable, library.rawset, collect
  globals.print, globals.warn = print_values, function(...) host.warn(table.concat { ... }) end
  function globals.load(chunk, name, _, ...)
    if type(name) ~= "string" or sources.is_engine { source = name } then name = "=(load)" end
    if type(chunk) == "string" then sources.remember(name, chunk) end
    if select("#", ...) == 0 then return load(chunk, name, "t", globals) end
    return load(chunk, name, "t", ...)
  end
end

install(environment.built_in)
install(environment.globals)

string_metatable.install(copy({ rep = repeat_string }, copy(string)))
library.claim_strings = string_metatable.claim

return library
