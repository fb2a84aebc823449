-- The calls with which sim.lua and requests.lua keep history. While it is off, they load nothing and cost next to
-- nothing. docs/history-design.md says how the modules here fit.
local control = require "state.control"
local fault = require "core.fault"
local host = require "core.host"
local library = require "scripting.library"
local players = require "net.players"
local role = require "core.role"
local selection = require "console.selection"
local state = require "core.state"

local driver = {}

driver.advance, driver.run_tick = nil, nil -- from sim.lua: the first runs a new tick, and the second only its phases

local DEFERRED = { hook = "a call that waited for the end of the tick" }

local timeline, travel, rerun -- nil while history is off
local line -- the cause of the request that is running, if it may change the world

--- `is_asked` is false for the default, which gives way if it would make the game stutter.
function driver.configure(seconds, is_asked)
  if seconds == 0 then return end
  timeline, travel, rerun = require "history.timeline", require "history.travel", require "history.rerun"
  timeline.configure { ticks = math.ceil(seconds * 60), is_asked = is_asked }
  require("history.playback").run_tick, library.keeps_order = driver.run_tick, true
end

--- Takes the world to the present, for a reload. Gives the tick to `come_back` to, if it was in the past.
function driver.leave_past()
  local tick = travel and travel.place and state.tick or nil
  if tick then travel.seek(timeline.last) end
  return tick
end

function driver.come_back(tick)
  if timeline.last and tick >= timeline.range() then travel.seek(tick) end
end

--- Why there is no past, or nil.
function driver.obstacle()
  if role.is_joiner then return "cannot be used on a joiner, whose world is the server's" end
  if next(players.parties) then return "cannot be used while others have joined, whose worlds would not follow" end
  if not timeline then return "needs history, which is off. Use moonbox run --history 60, or Sandbox(history=60)" end
  return timeline.excuse and "needs history, which is off: " .. timeline.excuse
end

--- In the past, drops the future if the running request has changed the world.
function driver.settle()
  if not (travel and travel.place and line) or travel.is_under_way then return end
  local last = timeline.last
  travel.settle()
  if travel.place or line.hook ~= "REPL line" then return end
  host.warn(("That changed the past, so the ticks from %d to %d are dropped."):format(state.tick + 1, last))
end

--- Call when the world is about to be replaced.
function driver.forget()
  if not travel or travel.is_under_way then return end
  rerun.forget()
  travel.abandon()
end

function control.whereabouts()
  return travel and (travel.is_under_way and "under way" or travel.place and "past") or "present"
end

--- Around a new tick, as a to-be-closed value. `earlier` is an entry whose input it is to have.
function driver.recording(earlier)
  if not timeline then return nil end
  if travel.is_under_way then fault.raise("No tick can run inside a question about the past.") end
  if not earlier then rerun.forget() end
  if travel.place then travel.branch() end
  if not driver.obstacle() then return timeline.recording(earlier) end
  if timeline.last then timeline.clear() end
end

--- Says that the running script may go on to change the world.
function driver.touch()
  if timeline and not travel.place then timeline.touch(line or DEFERRED) end
end

--- Hold it in a to-be-closed variable while a script runs ticks. What it does after them is then a change too.
driver.GOING_ON = setmetatable({}, { __close = driver.touch })

local CHANGING = setmetatable({}, {
  __close = function()
    driver.settle()
    if travel.place then timeline.cause = travel.BRANCH end -- it has only looked
    line = nil
  end,
})

--- Around a request that may change the world, as a to-be-closed value. `describe(...)` gives its cause.
function driver.changing(describe, ...)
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
function driver.status()
  if driver.obstacle() then return "Looking back " .. driver.obstacle() .. "." end
  local first, last = timeline.range()
  local selected = selection.record()
  return {
    first = first, last = last, is_past = travel.place ~= nil, selected = selected and selected.order,
    rerun_to = rerun.goal(),
  }
end

--- In the past, how many parts that are in no file were built by hand after this tick.
function driver.built_later()
  return travel and travel.place and math.max(travel.unfiled - require("editor.built").unfiled(), 0) or 0
end

--- Whether the request that is running may change the world.
function driver.is_changing()
  return line ~= nil
end

return driver
