-- Records history: a keyframe of the Lua heap now and then, and for each tick all that came in from outside.
--
-- A keyframe is a delta of store.lua's, as the world was before the tick after its `tick`. One is due after anything
-- that may have changed the world between two ticks, its `cause`, since only ticks can be run again.
local collector = require "history.collector"
local guard = require "core.guard"
local host = require "core.host"
local journal = require "history.journal"
local layouts = require "core.layouts"
local state = require "core.state"
local store = require "history.store"
local sync = require "physics.sync"
local watchlist = require "history.watchlist"

local timeline = {}

local INTERVAL = 80 -- ticks between keyframes: more make a seek longer, and fewer the mean tick
local SHORTEST, MANY_RECORDS = 20, 100 -- so many new ones bring a keyframe forward, to keep it small
local MOST_BYTES, ENTRY_BYTES, FIELD_BYTES = layouts.HISTORY_MEBIBYTES << 20, 200, 36
local FEW_NODES = 1000 -- more new ones cost more to copy twice than to note at once

-- A keyframe's time is reckoned from its work, and not measured, so that a run repeats whatever the machine does.
local MICROSECONDS = { read = 0.02, nodes = 2, born = 4, fields = 0.1 }
local LONGEST, MOST_HITCHES = 10000, 3 -- microseconds; keyframes in a row that take longer
local LARGEST = 32 << 20 -- bytes; a world with a larger keyframe would take longer in each

local TOO_LARGE = ("this world does not fit in its %d MiB"):format(layouts.HISTORY_MEBIBYTES)
local TOO_SLOW = "keeping this world would make it stutter. To keep it all the same, run with --history 60"

local settings -- { ticks, is_asked }
local hand -- as it was when the cause came
local hitches, has_shrunk

function timeline.configure(given)
  settings = given
end

--- Starts afresh, with the next tick.
function timeline.clear()
  timeline.keyframes, timeline.entries = {}, {} -- the second by tick
  timeline.last, timeline.cause, timeline.excuse = nil, nil, nil -- an excuse is why history has turned itself off
  hand, hitches, has_shrunk = nil, 0, false
  store.reset()
  host.keep_ticks(1, 0, 0)
  host.spare_memory(0)
  collector.stop()
end

--- The first and the last tick that are kept.
function timeline.range()
  local oldest = timeline.keyframes[1]
  if not oldest then return state.tick, state.tick end
  return math.max(oldest.tick + (oldest.is_origin and 0 or 1), timeline.last - settings.ticks), timeline.last
end

local function give_up(excuse)
  timeline.clear()
  timeline.excuse = excuse
  host.tell(("History is off until the scene starts again: %s."):format(excuse))
end

local function drop_oldest()
  local keyframes = timeline.keyframes
  local gone = table.remove(keyframes, 1)
  for tick = gone.tick + 1, keyframes[1].tick do timeline.entries[tick] = nil end
  keyframes[1].before, keyframes[1].after, keyframes[1].born, keyframes[1].died = {}, {}, {}, {}
  keyframes[1].size = math.max(keyframes[1].size, gone.work.read * FIELD_BYTES) -- it now stands for the watchlist
end

local function size()
  local keyframes = timeline.keyframes
  local in_lua = (timeline.last - keyframes[1].tick) * ENTRY_BYTES
  for _, keyframe in ipairs(keyframes) do in_lua = in_lua + keyframe.size end
  host.spare_memory(in_lua)
  return in_lua * collector.PAUSE // 100 + host.keep_ticks(keyframes[1].tick + 1, timeline.last, keyframes[1].code)
end

local function trim()
  local keyframes = timeline.keyframes
  while keyframes[2] and keyframes[2].tick < timeline.last - settings.ticks do drop_oldest() end
  local is_over = size() > MOST_BYTES
  while is_over and size() > MOST_BYTES do
    if not keyframes[2] or keyframes[2].tick == timeline.last then return give_up(TOO_LARGE) end
    drop_oldest()
  end
  if is_over and not has_shrunk then
    host.tell(("History is down to %.0f s, to stay within %d MiB."):format((timeline.last - keyframes[1].tick) / 60,
      layouts.HISTORY_MEBIBYTES))
  end
  has_shrunk = has_shrunk or is_over
end

--- Call only between ticks, and at the present. With `is_hurried`, what can wait is left for the next tick.
function timeline.keyframe(is_hurried)
  local _ <close> = guard.shield()
  local keyframe = store.cut(settings.is_asked and MOST_BYTES or LARGEST)
  if not keyframe then return give_up(settings.is_asked and TOO_LARGE or TOO_SLOW) end
  keyframe.created = state.created
  if not timeline.last then collector.start() end
  if not (is_hurried and keyframe.work.born < FEW_NODES) then watchlist.note(false) end
  keyframe.tick, keyframe.cause, keyframe.code = state.tick, timeline.cause, host.note_code()
  keyframe.is_origin, timeline.last = not timeline.last, state.tick
  table.insert(timeline.keyframes, keyframe)
  return keyframe
end

local function is_hitch(keyframe)
  local time = 0
  for work, each in next, MICROSECONDS do time = time + keyframe.work[work] * each end
  return time > LONGEST
end

-- Causes in a row that give the same here share a keyframe.
local function gesture_of(cause)
  return cause.code and cause.code:match('^Tools%.Do%("%a+"') or cause.hook == "reload" and cause.hook
end

--- Call before anything that may change the world between ticks. `cause` is { hook, file, code }, for `Why`.
function timeline.touch(cause)
  local earlier = timeline.cause
  if not timeline.last or earlier == cause then return end
  local goes_on = earlier and gesture_of(cause) and gesture_of(cause) == gesture_of(earlier)
  if earlier and not goes_on and timeline.keyframe() then trim() end
  timeline.cause, hand = cause, hand or journal.hand()
end

--- Drops what came after the tick that the world is at, which the `place`th keyframe leads to.
function timeline.cut_off(place, cause)
  local keyframes, entries = timeline.keyframes, timeline.entries
  for index = #keyframes, place + 1, -1 do keyframes[index] = nil end
  for tick = state.tick + 1, timeline.last do
    for _, voice in ipairs(journal.answers(entries[tick], "play_sound")) do host.stop_sound(voice, 0) end
    entries[tick] = nil
  end
  timeline.last, timeline.cause, hand = state.tick, cause, { drag = {} } -- unlike any, so that it is noted
  size()
end

local RECORDING = {
  __close = function(recording)
    do local _ <close> = recording.journal end
    host.keep_tape()
    local entry = recording.entry
    entry.random, entry.next_id = state.random, state.next_id
    timeline.entries[state.tick], timeline.last = entry, state.tick
  end,
}

local function take_due()
  local is_hurried = timeline.last and not timeline.cause
  local _ <close> = is_hurried and collector.deferring()
  sync.flush() -- as the tick is about to. Done later, it would put each new entity in two keyframes
  local keyframe = timeline.keyframe(is_hurried)
  if not keyframe then return end
  hitches = is_hitch(keyframe) and hitches + 1 or 0
  if hitches == MOST_HITCHES and not settings.is_asked then return give_up(TOO_SLOW) end
  if is_hurried then return end
  store.collect()
  trim()
end

--- Records the tick that runs until the result is closed. `earlier` is an entry whose input it is to have.
function timeline.recording(earlier)
  local newest, entry = timeline.keyframes[#timeline.keyframes], {}
  if hand then journal.note_hand(entry, hand) end
  local age = newest and state.tick - newest.tick or INTERVAL
  if timeline.cause or age >= INTERVAL or age >= SHORTEST and state.created - newest.created > MANY_RECORDS then
    take_due()
  elseif age == INTERVAL - 1 then
    watchlist.prepare()
  elseif age == 1 and not newest.cause then
    local _ <close> = guard.shield()
    watchlist.note(true)
    trim()
  else
    store.collect()
    collector.catch_up()
  end
  if timeline.excuse then return nil end
  timeline.cause, hand = nil, nil
  host.start_tape(state.tick + 1)
  return setmetatable({ entry = entry, journal = journal.recording(entry, earlier) }, RECORDING)
end

timeline.clear()

return timeline
