-- Timers, which count simulated time.
local class = require "scripting.class"
local environment = require "scripting.environment"
local fault = require "core.fault"
local hooks = require "entities.hooks"
local records = require "entities.records"
local roster = require "core.roster"
local spelling = require "core.spelling"
local state = require "core.state"
local validators = require "scripting.validators"

local timers = {}

-- { seconds, repeats, callback: a function or a method's name, owner: an entity's record, at: a tick or between }
local TIMER = records.family("a timer", "timer", { kept = "seconds repeats callback at", derived = "_due" })
TIMER.tick_keys = { at = true }

local by_tick = {} -- rosters

function TIMER.link(timer)
  timer._due = math.max(state.tick + 1, math.ceil(timer.at - 1e-6))
  by_tick[timer._due] = by_tick[timer._due] or roster.new()
  by_tick[timer._due]:set(timer, true)
end

function TIMER.unlink(timer)
  local due = by_tick[timer._due]
  due:set(timer, false)
  if not next(due.members) then by_tick[timer._due] = nil end
end

local function method_of(entity, name)
  return entity[name] or function() fault.raise("A timer calls %s:%s, which is gone.", entity.class.name, name) end
end

local function ring(timer)
  local callback, entity = timer.callback, timer.owner and timer.owner.object
  if timer.repeats then
    TIMER.unlink(timer)
    timer.at = math.max(timer.at + timer.seconds * 60, state.tick)
    TIMER.link(timer)
  else
    records.drop(timer)
  end
  hooks.run(timer, "timer", type(callback) == "string" and method_of(entity, callback) or callback, entity)
end

--- Rings the timers of this tick, oldest first.
function timers.run()
  if not by_tick[state.tick] then return end
  for timer in by_tick[state.tick]:each() do ring(timer) end
end

--- A call that is waiting, from `After` or `Every`.
---@class Timer
local Timer = class.define("Timer")

--- Ends it. Cancelling again does nothing.
function Timer:Cancel()
  validators.not_drawing("Timer:Cancel")
  records.drop(records.of(TIMER, self, "Cancel"))
end

--- Whether it will ring again.
---@return boolean
function Timer:IsValid()
  return not records.of(TIMER, self, "IsValid").removed_at
end

local SECONDS = validators.range("a number of seconds first", 0, validators.LARGEST)

local function check_callback(call, callback, owner)
  if type(callback) == "function" then return end
  if not (owner and type(callback) == "string") then
    validators.reject(call, { needs = owner and "a function or a method's name" or "a function to call" }, nil,
      callback)
  end
  if type(owner.object[callback]) ~= "function" then
    fault.raise("%s: %s has no method %s.%s", call, owner.class.name, callback,
      spelling.suggest(callback, owner.class.__instanceDict))
  end
end

--- Starts a timer. With `owner`, an entity's record, it ends with that entity.
function timers.start(call, seconds, callback, repeats, owner)
  validators.accept(call, SECONDS, seconds)
  check_callback(call, callback, owner)
  local timer = records.new(TIMER, setmetatable({}, Timer.__instanceDict), {
    seconds = seconds, repeats = repeats, callback = callback, owner = owner, at = state.tick + seconds * 60,
    removed_at = owner and owner.removed_at,
  })
  if not timer.removed_at then records.start(timer) end
  return timer.object
end

--- Calls that wait for simulated time.
local Timers = {}

--- Rings once, after some simulated time.
---@param seconds number
---@param callback fun()
---@return Timer
function Timers.After(seconds, callback)
  return timers.start("Timers.After", seconds, callback, false)
end

--- Rings again and again, at most once a tick, and does not drift.
---@param seconds number
---@param callback fun()
---@return Timer
function Timers.Every(seconds, callback)
  return timers.start("Timers.Every", seconds, callback, true)
end

environment.offer("Timers", Timers)

return timers
