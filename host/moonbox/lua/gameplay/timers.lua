-- Timers, which count simulated time.
local class = require "scripting.class"
local environment = require "scripting.environment"
local fault = require "core.fault"
local hooks = require "entities.hooks"
local pausing = require "entities.pausing"
local records = require "entities.records"
local roster = require "core.roster"
local spelling = require "core.spelling"
local state = require "core.state"
local validators = require "scripting.validators"

local timers = {}

-- { seconds, repeats, callback: a function or a method's name, owner: an entity's record, at: a tick or between }
-- A sequence has { arguments, step, starts } in place of the first three; see sequences.lua.
-- While its owner's world is paused it is due in no tick, and `at` is as it was after the tick `held_since`.
local TIMER = records.family("a timer", "timer", {
  kept = "seconds repeats callback at arguments step starts held_since", derived = "_due _place",
})
TIMER.tick_keys = { at = true }

local ROUNDING = 1e-6 -- ticks
local NONE = {}

local by_tick = {} -- rosters

function TIMER.is_sound(timer)
  local given = timer.arguments
  if timer.held_since ~= nil and math.type(timer.held_since) ~= "integer" then return false end
  return given == nil or type(given) == "table" and type(given.steps) == "table" and math.type(timer.step) == "integer"
end

local function make_up_for_pause(timer)
  if timer.held_since then timer.at, timer.held_since = timer.at + (state.tick - timer.held_since), state.tick end
end
TIMER.before_edit = make_up_for_pause

-- Holds or frees an unlinked timer, as its owner's world stands. Gives whether it is held.
local function follow_pause(timer)
  if timer.owner and pausing.holds(timer.owner) then
    timer.held_since, timer._due = timer.held_since or state.tick, nil
    return true
  end
  make_up_for_pause(timer)
  timer.held_since = nil
end

function TIMER.link(timer)
  if pausing.is_any and follow_pause(timer) then return end
  timer._due = math.max(state.tick + 1, math.ceil(timer.at - ROUNDING))
  by_tick[timer._due] = by_tick[timer._due] or roster.new()
  by_tick[timer._due]:set(timer, true)
end

function TIMER.unlink(timer)
  local due = by_tick[timer._due]
  if not due then return end
  due:set(timer, false)
  if not next(due.members) then by_tick[timer._due] = nil end
end

pausing.on_change(function(entity)
  for dependant in next, entity._dependants or NONE do
    if dependant.family == TIMER and not dependant.held_since ~= not pausing.holds(entity) then
      TIMER.unlink(dependant)
      if not follow_pause(dependant) then TIMER.link(dependant) end
    end
  end
end)

local function method_of(entity, name)
  return entity[name] or function() fault.raise("A timer calls %s:%s, which is gone.", entity.class.name, name) end
end

--- Whether a time, in ticks, is this tick's or earlier.
function timers.has_come(time)
  return time - ROUNDING <= state.tick
end

--- Runs the steps of a sequence that are due. sequences.lua provides it.
function timers.advance(_timer) end

local function go_on(sequence)
  timers.advance(sequence)
  if not sequence._started then return end
  TIMER.unlink(sequence)
  TIMER.link(sequence)
end

local function ring(timer)
  if timer.arguments then return go_on(timer) end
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

--- Work that is waiting, from `After`, `Every`, `Sequence` or `Tween`.
---@class Timer
local Timer = class.define("Timer")

--- Ends it. Cancelling again does nothing.
function Timer:Cancel()
  validators.not_drawing("Timer:Cancel")
  records.drop(records.of(TIMER, self, "Cancel"))
end

--- Whether it has more to do.
---@return boolean
function Timer:IsValid()
  return not records.of(TIMER, self, "IsValid").removed_at
end

local SECONDS = validators.range("a number of seconds first", 0, validators.LARGEST)

--- The function that a callback is, or that it names among the methods of `subject`. Raises if there is none.
function timers.function_of(call, callback, subject)
  if type(callback) == "function" then return callback end
  if not (subject and type(callback) == "string") then
    validators.reject(call, { needs = subject and "a function or a method's name" or "a function to call" }, nil,
      callback)
  end
  if type(subject[callback]) == "function" then return subject[callback] end
  local owner = class.of(subject)
  fault.raise("%s: %s has no method %s.%s", call, owner and owner.name or "the table", callback,
    spelling.suggest(callback, owner and owner.__instanceDict or subject))
end

--- Starts a timer that has these keys, and gives its handle. With an `owner`, it ends with that entity.
function timers.add(fields)
  fields.removed_at = fields.owner and fields.owner.removed_at
  local timer = records.new(TIMER, setmetatable({}, Timer.__instanceDict), fields)
  if not timer.removed_at then records.start(timer) end
  return timer.object
end

--- Starts a timer that calls back. `owner` is an entity's record, or nil.
function timers.start(call, seconds, callback, repeats, owner)
  validators.accept(call, SECONDS, seconds)
  timers.function_of(call, callback, owner and owner.object)
  return timers.add {
    seconds = seconds, repeats = repeats, callback = callback, owner = owner, at = state.tick + seconds * 60,
  }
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
