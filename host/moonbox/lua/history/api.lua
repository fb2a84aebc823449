-- History: the calls that scripts have, and those with which sim.lua and requests.lua keep it. The other modules here
-- load once it is on. docs/history-design.md says how they fit.
local control = require "state.control"
local environment = require "scripting.environment"
local fault = require "core.fault"
local host = require "core.host"
local library = require "scripting.library"
local players = require "net.players"
local query = require "query.query"
local role = require "core.role"
local selection = require "console.selection"
local state = require "core.state"
local steps = require "query.steps"
local validators = require "scripting.validators"

local history = {}

local WHY_NEEDS = 'an entity or a table, and a key, as in Why(crate, "hp"); or only a function that gives the value'
local DEFERRED = { hook = "a call that waited for the end of the tick" }

local timeline, travel, rerun -- nil while history is off
local advance, run_tick
local line -- the cause of the request that is running, if it may change the world

--- `is_asked` is false for the default, which gives way if it would make the game stutter.
function history.configure(seconds, is_asked)
  if seconds == 0 then return end
  timeline, travel, rerun = require "history.timeline", require "history.travel", require "history.rerun"
  timeline.configure { ticks = math.ceil(seconds * 60), is_asked = is_asked }
  require("history.playback").run_tick, library.keeps_order = run_tick, true
end

--- Takes the world to the present, for a reload. Gives the tick to `come_back` to, if it was in the past.
function history.leave_past()
  local tick = travel and travel.place and state.tick or nil
  if tick then travel.seek(timeline.last) end
  return tick
end

function history.come_back(tick)
  if timeline.last and tick >= timeline.range() then travel.seek(tick) end
end

-- Why there is no past, or nil.
local function obstacle()
  if role.is_joiner then return "cannot be used on a joiner, whose world is the server's" end
  if next(players.parties) then return "cannot be used while others have joined, whose worlds would not follow" end
  if not timeline then return "needs history, which is off. Run with --history 60, or open Sandbox(history=60)" end
  return timeline.excuse and "needs history, which is off: " .. timeline.excuse
end

local function settle()
  if not (travel and travel.place and line) or travel.is_under_way then return end
  local last = timeline.last
  travel.settle()
  if travel.place or line.hook ~= "REPL line" then return end
  host.warn(("That changed the past, so the ticks from %d to %d are dropped."):format(state.tick + 1, last))
end

--- Call when the world is about to be replaced.
function history.forget()
  if not travel or travel.is_under_way then return end
  rerun.forget()
  travel.abandon()
end

function control.whereabouts()
  return travel and (travel.is_under_way and "under way" or travel.place and "past") or "present"
end

--- Around a new tick, as a to-be-closed value. `earlier` is an entry whose input it is to have.
function history.recording(earlier)
  if not timeline then return nil end
  if travel.is_under_way then fault.raise("No tick can run inside a question about the past.") end
  if not earlier then rerun.forget() end
  if travel.place then travel.branch() end
  if not obstacle() then return timeline.recording(earlier) end
  if timeline.last then timeline.clear() end
end

local function touch()
  if timeline and not travel.place then timeline.touch(line or DEFERRED) end
end

--- Hold it in a to-be-closed variable while a script runs ticks. What it does after them is then a change too.
history.GOING_ON = setmetatable({}, { __close = touch })

local CHANGING = setmetatable({}, {
  __close = function()
    settle()
    line = nil
  end,
})

--- Around a request that may change the world, as a to-be-closed value. `describe(...)` gives its cause.
function history.changing(describe, ...)
  if not timeline or line or travel.is_under_way then return nil end
  line = describe(...)
  if not line then return nil end
  rerun.pause()
  if travel.place then
    require("history.store").scan() -- what Draw has changed does not count
    timeline.cause = line
  else
    timeline.touch(line)
  end
  return CHANGING
end

--- For the window: { first, last, is_past, selected: the selection's order, rerun_to }, or why there is no past.
function history.status()
  if obstacle() then return "Looking back " .. obstacle() .. "." end
  local first, last = timeline.range()
  local selected = selection.record()
  return {
    first = first, last = last, is_past = travel.place ~= nil, selected = selected and selected.order,
    rerun_to = rerun.goal(),
  }
end

-- Gives the range.
local function need_past(call)
  validators.not_drawing(call)
  if travel and travel.is_under_way then fault.raise("%s cannot be used inside a question about the past.", call) end
  settle()
  if obstacle() then fault.raise("%s %s.", call, obstacle()) end
  return timeline.range()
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
    travel.seek(tick, is_rough)
    host.set_paused(true)
    touch()
  end)
end

local function play_again(entry)
  if entry.input or entry.drag then touch() end
  require("history.journal").repeat_hand(entry)
  advance(false, entry)
end

local RERUNNING = setmetatable({}, { __close = function() rerun.pause() end })

--- Adds this module's calls to Sim. `advance` runs a new tick, and `run_tick` only its phases.
function history.extend(Sim, ...)
  advance, run_tick = ...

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
    local _ <close> = history.GOING_ON
    local _ <close> = RERUNNING
    rerun.play(math.huge, play_again)
  end
end

--- The past: the last minute, in the window and the REPL.
local History = {}

--- The first and the last tick that are kept; nil if history is off.
---@return integer? first, integer? last
function History.Range()
  settle()
  if not obstacle() then return timeline.range() end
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
  rerun.play(validators.need("History.RerunFor", validators.count, ticks), play_again)
  if line then touch() end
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
  touch()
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
  touch()
  return count, values
end

return history
