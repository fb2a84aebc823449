-- History, Why, Query:During, and Sim's calls about the past.
local control = require "state.control"
local driver = require "history.driver"
local environment = require "scripting.environment"
local fault = require "core.fault"
local host = require "core.host"
local query = require "query.query"
local state = require "core.state"
local steps = require "query.steps"
local validators = require "scripting.validators"

local api = {}

local WHY_NEEDS = 'an entity or a table, and a key, as in Why(crate, "hp"); or only a function that gives the value'

-- Gives the range.
local function need_past(call)
  validators.not_drawing(call)
  if control.whereabouts() == "under way" then
    fault.raise("%s cannot be used inside a question about the past.", call)
  end
  driver.settle()
  if driver.obstacle() then fault.raise("%s %s.", call, driver.obstacle()) end
  return require("history.timeline").range()
end

local function need_kept(call, tick, first, last)
  if tick < first or tick > last then
    fault.raise("%s: tick %d is not kept. History has the ticks from %d to %d.", call, tick, first, last)
  end
end

local function need_rest(call)
  if not control.is_at_rest() then
    fault.raise("%s works from the REPL, eval and tests, not from a hook, a coroutine or a file that is loading.", call)
  end
end

-- With `is_rough`, edits to files are left out until the world goes on, which makes scrubbing quick.
local function seek(call, tick, is_rough)
  if not control.is_at_rest() then need_kept(call, tick, need_past(call)) end
  control.ask(call, function()
    need_kept(call, tick, need_past(call))
    require("history.travel").seek(tick, is_rough)
    host.set_paused(true)
    driver.touch()
  end)
end

local function play_again(entry)
  if entry.input or entry.drag then driver.touch() end
  require("history.journal").repeat_hand(entry)
  driver.advance(false, entry)
end

local RERUNNING = setmetatable({}, { __close = function() require("history.rerun").pause() end })

--- Adds this module's calls to Sim.
function api.extend(Sim)
  --- Makes the world what it was at the end of a kept tick, and pauses. Edits to files stay.
  ---@param tick integer
  function Sim.Seek(tick)
    seek("Sim.Seek", validators.need("Sim.Seek", validators.integer, tick))
  end

  --- Seeks to so many ticks before this one.
  ---@param ticks integer
  function Sim.Rewind(ticks)
    seek("Sim.Rewind", state.tick - validators.need("Sim.Rewind", validators.count, ticks))
  end

  --- From the past, plays the input that was recorded, up to the last kept tick, with today's code.
  function Sim.Rerun()
    need_rest("Sim.Rerun")
    need_past("Sim.Rerun")
    local _ <close> = driver.GOING_ON
    local _ <close> = RERUNNING
    require("history.rerun").play(math.huge, play_again)
  end
end

--- The past: the last minute, in the window and the REPL.
local History = {}

--- The first and the last tick that are kept; nil if history is off.
---@return integer? first, integer? last
function History.Range()
  driver.settle()
  if not driver.obstacle() then return require("history.timeline").range() end
end

environment.offer("History", History)

--- How the window spells a drag along its timeline, so that a recording can repeat it. It is not for scripts.
---@private
---@param tick integer the nearest that is kept is taken
---@param is_rough? boolean
function History.Scrub(tick, is_rough)
  local first, last = need_past("The timeline")
  tick = validators.need("History.Scrub", validators.integer, tick)
  seek("The timeline", math.max(first, math.min(tick, last)), is_rough)
end

--- How the window spells a part of a rerun, so that it can draw in between. It is not for scripts.
---@private
---@param ticks integer
function History.RerunFor(ticks)
  need_rest("Rerun")
  need_past("Rerun")
  require("history.rerun").play(validators.need("History.RerunFor", validators.count, ticks), play_again)
  if driver.is_changing() then driver.touch() end
end

--- One change of a value, from `Why`.
---@class Change
---@field tick integer
---@field old any
---@field new any
---@field file? string
---@field line? integer
---@field hook string such as "Think", "timer" or "REPL line"; for the physics, "contact", "joint", "force" and the like
---@field entity? Entity whose hook it was, or the other body of a contact or a joint
---@field cause? string the line that was typed, or all that the physics had acting on it

--- The changes of a field, a setting or a global, up to this tick, newest first: `Why(_G, "score")`.
---@param subject table|function an entity, or any other table of the world; or a function that gives the value
---@param key? any
---@param most? integer how many are wanted; all if left out
---@return Change[]
local function Why(subject, key, most)
  need_rest("Why")
  if type(subject) ~= (key == nil and "function" or "table") then
    validators.reject("Why", { needs = WHY_NEEDS }, nil, subject, key)
  end
  most = most ~= nil and validators.need("Why's limit", validators.count, most) or math.huge
  need_past("Why")
  local changes = require("history.why")(subject, key, most)
  driver.touch()
  return changes
end

environment.offer("Why", Why)

local Query = query.Query

--- The matches at each kept tick, oldest first, with the columns `tick` and `time`. The steps before it apply within a
--- tick. `Where`, `Select`, `OrderBy`, `Limit`, `Rows`, `Count` and the aggregates may follow.
---@param from? integer the first kept tick if left out
---@param to? integer the last if left out
---@return Query
function Query:During(from, to)
  local call = query.call(self, "During")
  if steps.during(self) then fault.raise("%s can be in a query only once.", call) end
  from = from ~= nil and validators.need(call, validators.integer, from) or nil
  to = to ~= nil and validators.need(call, validators.integer, to) or nil
  if from and to and from > to then fault.raise("%s needs its first tick first, got %d and %d.", call, from, to) end
  return query.with(self, { kind = "During", from = from, to = to })
end

function steps.over_time(asked, call, columns)
  local span = asked.steps[steps.during(asked)]
  need_rest("Query:During")
  local first, last = need_past("Query:During")
  need_kept("Query:During", span.from or first, first, last)
  need_kept("Query:During", span.to or last, first, last)
  local count, values = require("history.during")(asked, call, columns, span.from or first, span.to or last)
  driver.touch()
  return count, values
end

return api
