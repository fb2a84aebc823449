-- Sequences: timers that work through a list of steps. A tween is a sequence of one step, and then its `done`.
--
-- The timer has the number of its `step`, and in `at` the time when that step starts. Its `arguments` are
-- { call, steps, subject }. The steps are the script's own table, read as each is reached, so edits to it take effect.
local deep = require "scripting.deep"
local easing = require "gameplay.easing"
local environment = require "scripting.environment"
local fault = require "core.fault"
local hooks = require "entities.hooks"
local ordered = require "core.ordered"
local records = require "entities.records"
local spelling = require "core.spelling"
local state = require "core.state"
local timers = require "gameplay.timers"
local tweens = require "gameplay.tweens"
local validators = require "scripting.validators"

local sequences = {}

local Timers = environment.moonbox.Timers

--- A tween's curve: `linear`, or `in_`, `out_` or `in_out_` before `quad`, `cubic`, `sine`, `expo`, `back`, `elastic`
--- or `bounce`. For example:
---@alias Ease string
---| "linear"       # at one speed
---| "in_quad"      # starts slowly
---| "out_quad"     # ends slowly
---| "in_out_quad"  # starts and ends slowly
---| "out_back"     # overshoots, and comes back
---| "out_elastic"  # swings about the target
---| "out_bounce"   # bounces off the target

--- How a tween moves, and what follows it.
---@class TweenOptions
---@field ease? Ease  "linear" unless given
---@field done? string|function  a function or a method's name, to call at the end

--- A step that waits for a condition, or one that tweens.
---@class SequenceStep
---@field wait_until? string|function  a function or a method's name, asked in each tick until it gives true
---@field tween? table  settings and fields, each with the value to reach
---@field seconds? number  that the tween takes
---@field ease? Ease  "linear" unless given

--- A list of methods' names, functions, seconds to wait and `SequenceStep`s.
---@class SequenceSteps
---@field [integer] string|function|number|SequenceStep
---@field loop? boolean  starts again after the last step

local function table_of(needs)
  local function parse(value) return validators.is_plain(value) and value ~= Timers and next(value) and value or nil end
  return { needs = needs, parse = parse }
end

local STEPS = table_of 'a list of steps, such as { "Aim", 0.5, "Fire" }'
local TARGETS = table_of "a table of values to reach, such as { x = 100 }"
local SECONDS = validators.range("a number of seconds", 0, validators.LARGEST)
local CALLBACK = { parse = function() return true end } -- timers.function_of checks it
local EASE = {
  needs = '"linear", or in_, out_ or in_out_ before quad, cubic, sine, expo, back, elastic or bounce',
  names = easing,
  parse = function(name) return easing[name] and name end,
}
local STEP = { needs = "a method's name, a function, seconds, { wait_until = ... } or { tween = ..., seconds = ... }" }

local TWEEN_STEP = { tween = TARGETS, seconds = SECONDS, ease = EASE }
local WAIT_STEP = { wait_until = CALLBACK }
local TWEEN_OPTIONS = { ease = EASE, done = CALLBACK }

-- Raises if the step is bad. Gives it as one of { call }, { wait }, { wait_until } and { tween, seconds, ease }.
local function read_step(name, step, subject)
  if type(step) == "number" then return { wait = validators.need(name, SECONDS, step) } end
  if type(step) == "string" or type(step) == "function" then
    return { call = timers.function_of(name, step, subject) }
  end
  local is_known = validators.is_plain(step) and (step.tween or step.wait_until)
  if not is_known then validators.reject(name, STEP, nil, step) end
  validators.options(name, step.tween and TWEEN_STEP or WAIT_STEP, step)
  if step.wait_until then return { wait_until = timers.function_of(name, step.wait_until, subject) } end
  if not subject then fault.raise("%s has no entity to tween. Call Timers.Tween from a function.", name) end
  if not step.seconds then fault.raise("%s needs seconds, as in { tween = { x = 100 }, seconds = 1 }.", name) end
  return step
end

local function step_name(call, number)
  return call:find("Tween$") and call or ("%s's step %d"):format(call, number)
end

local function place_of(timer)
  return table.unpack(timer._place or {})
end

-- Reads the step that is due, and moves its values if it is a tween.
local function take_step(timer)
  local _ <close> = fault.blaming(place_of, timer)
  local given = timer.arguments
  local name, subject = step_name(given.call, timer.step), given.subject
  local step = read_step(name, given.steps[timer.step], subject)
  if not step.tween then return step end
  local ticks = step.seconds * 60
  local fraction = timers.has_come(timer.at + ticks) and 1
    or easing[step.ease or "linear"](math.max(state.tick - timer.at, 0) / ticks)
  timer.starts = timer.starts or {}
  tweens.move(name, subject, step.tween, timer.starts, fraction)
  return { tween_ends = timer.at + ticks }
end

-- Gives whether the step is over, and whether it called a script. One that fails is not over, so a reload tries again.
local function run_step(timer)
  local ok, step = hooks.run(timer, "timer", take_step, timer)
  if not ok then return false end
  if step.wait then
    timer.at = timer.at + step.wait * 60
    return true
  elseif step.tween_ends then
    if not timers.has_come(step.tween_ends) then return false end
    timer.at = step.tween_ends
    return true
  end
  -- A fraction of a tick is kept, so that a loop does not drift.
  if timers.has_come(timer.at + 1) then timer.at = state.tick end
  local has_run, answer = hooks.run(timer, "timer", step.call or step.wait_until, timer.arguments.subject)
  return has_run and (step.call or answer), true
end

local function is_over(timer)
  local steps, record = timer.arguments.steps, state.records[timer.arguments.subject]
  local loops = rawget(steps, "loop") and rawlen(steps) > 0
  return record and record.removed_at or timer.step > rawlen(steps) and not loops
end

-- No step runs twice in a tick, and a wait after a call lasts at least until the next.
function timers.advance(timer)
  local steps, has_called = timer.arguments.steps, false
  for _ = 1, rawlen(steps) do
    if is_over(timer) then break end
    if timer.step > rawlen(steps) then timer.step = 1 end
    local is_wait = type(rawget(steps, timer.step)) == "number"
    local is_done, called = run_step(timer)
    if not is_done or timer.removed_at then return end
    timer.step, timer.starts, has_called = timer.step + 1, nil, has_called or called
    if is_wait and (has_called or not timers.has_come(timer.at)) then return end
  end
  if is_over(timer) then records.drop(timer) end
end

local function start(call, steps, subject)
  return timers.add({
    arguments = { call = call, steps = steps, subject = subject }, step = 1, at = state.tick,
    owner = records.find(records.ENTITY, subject), _place = { fault.caller() },
  })
end

--- Starts a sequence. With an `entity`, it ends with that.
function sequences.start(call, steps, entity)
  validators.accept(call, STEPS, steps)
  local count = 0
  for key, step in ordered.pairs(steps) do
    if key == "loop" then
      validators.need(call .. "'s loop", validators.flag, step)
    elseif math.type(key) == "integer" then
      count = count + 1
      local name = step_name(call, count)
      if read_step(name, steps[count], entity).tween then tweens.check(name, entity, step.tween, count == 1) end
    else
      fault.raise("%s has no option %s.%s Beside its steps, it takes only loop.", call, fault.show(key),
        spelling.suggest(key, { loop = true }))
    end
  end
  if count == 0 then validators.reject(call, STEPS, nil, steps) end
  return start(call, steps, entity)
end

--- Starts a tween of any table's values.
function sequences.tween(call, subject, targets, seconds, options)
  validators.accept(call, TARGETS, targets)
  validators.need(call, SECONDS, seconds)
  validators.options(call, TWEEN_OPTIONS, options)
  tweens.check(call, subject, targets, true)
  local ease, done = options and options.ease, options and options.done
  if done ~= nil then timers.function_of(call .. "'s done", done, subject) end
  return start(call, { { tween = deep.copy(targets), seconds = seconds, ease = ease }, done }, subject)
end

--- Runs steps in order, from the next tick: functions, seconds to wait, and `{ wait_until = function }`.
---@param steps SequenceSteps
---@return Timer
function Timers.Sequence(steps)
  return sequences.start("Timers.Sequence", steps)
end

--- Moves a table's numbers to other values, over some simulated time.
---@param subject table
---@param targets table its keys, each with the value to reach
---@param seconds number
---@param options? TweenOptions
---@return Timer
function Timers.Tween(subject, targets, seconds, options)
  if type(subject) ~= "table" or subject == Timers then
    validators.reject("Timers.Tween", { needs = "the table to change first" }, nil, subject)
  end
  return sequences.tween("Timers.Tween", subject, targets, seconds, options)
end

return sequences
