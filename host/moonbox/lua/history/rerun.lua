-- Plays recorded input again with today's code, at once or some ticks at a time.
local control = require "state.control"
local guard = require "core.guard"
local host = require "core.host"
local state = require "core.state"
local timeline = require "history.timeline"
local travel = require "history.travel"

local rerun = {}

local unplayed, first, last = {}, nil, nil -- entries by tick. They outlast a stop, so that the rerun can go on

-- Undoes, in Storage's scratch copy, what the unplayed ticks stored.
local function wind_storage_back()
  local earliest = {}
  for tick = state.tick + 1, last do
    for _, call in ipairs(unplayed[tick].calls or {}) do
      if call.name == "store" and call[1] then earliest[call.subject] = earliest[call.subject] or call[2] end
    end
  end
  for key in next, earliest do host.store(key, nil) end -- first, so that all of them fit
  for key, text in next, earliest do host.store(key, text ~= "" and text or nil) end
end

-- A rerun leaves the player's files alone: Storage, and saves.
local function spare_files(are_spared)
  if are_spared == control.are_files_spared then return end
  control.are_files_spared = are_spared
  host.set_storage_aside(are_spared)
  if are_spared then wind_storage_back() end
end

--- The tick that a rerun which has begun is to end at, or nil.
function rerun.goal()
  return unplayed[timeline.last and timeline.last + 1] and last or nil
end

--- Call before anything else runs that may use Storage or save.
function rerun.pause()
  spare_files(false)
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
    spare_files(true)
    most, unplayed[state.tick + 1] = most - 1, nil
    advance(entry)
    if last then host.show_progress((state.tick - first) / (last - first), "Rerunning") end
    guard.check()
  end
  if not rerun.goal() then rerun.forget() end
end

return rerun
