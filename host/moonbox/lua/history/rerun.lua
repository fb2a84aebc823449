-- Plays recorded input again with today's code, at once or some ticks at a time.
local guard = require "core.guard"
local host = require "core.host"
local state = require "core.state"
local timeline = require "history.timeline"
local travel = require "history.travel"

local rerun = {}

local unplayed, first, last = {}, nil, nil -- entries by tick. They outlast a stop, so that the rerun can go on
local is_storage_aside = false

local function set_storage_aside(is_aside)
  if is_aside ~= is_storage_aside then host.set_storage_aside(is_aside) end
  is_storage_aside = is_aside
end

--- The tick that a rerun which has begun is to end at, or nil.
function rerun.goal()
  return unplayed[timeline.last and timeline.last + 1] and last or nil
end

--- Call before anything else runs that may use Storage.
function rerun.pause()
  set_storage_aside(false)
end

--- Call when the world goes on another way.
function rerun.forget()
  if last then unplayed, last = {}, nil end
  rerun.pause()
end

--- Plays `most` ticks at most. `advance(entry)` runs one.
function rerun.play(most, advance)
  if travel.place then
    first, last = state.tick, rerun.goal() or timeline.last
    table.move(timeline.entries, first + 1, timeline.last, first + 1, unplayed)
    rerun.pause()
    travel.branch(true)
  end
  host.show_progress(0)
  while most > 0 and not travel.place and unplayed[state.tick + 1] do
    local entry = unplayed[state.tick + 1]
    most, unplayed[state.tick + 1] = most - 1, nil
    set_storage_aside(true)
    advance(entry)
    if last then host.show_progress((state.tick - first) / (last - first), "Rerunning") end
    guard.check()
  end
  if not rerun.goal() then rerun.forget() end
end

return rerun
