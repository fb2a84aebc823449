-- Takes the world to a kept tick and back, and lets it go on from one.
local built = require "editor.built"
local deep = require "scripting.deep"
local environment = require "scripting.environment"
local errors = require "scripting.errors"
local fault = require "core.fault"
local forces = require "force_fields.add_force"
local guard = require "core.guard"
local host = require "core.host"
local input = require "gameplay.input"
local journal = require "history.journal"
local looks = require "render.looks"
local ordered = require "core.ordered"
local playback = require "history.playback"
local pushing = require "force_fields.pushing"
local scope = require "history.scope"
local sound = require "gameplay.sound"
local sources = require "core.sources"
local state = require "core.state"
local store = require "history.store"
local sync = require "physics.sync"
local tables = require "core.tables"
local timeline = require "history.timeline"
local watchlist = require "history.watchlist"

local travel = {}

travel.is_under_way = false
travel.place = nil -- in the past, the index of the keyframe that the world was run from
travel.unfiled = 0 -- and how many parts the present has that were built by hand and are in no file

local UNFIT = "The past runs the code that it had, since today's does not fit. "
travel.BRANCH = { hook = "going on from the past" }

local globals = environment.globals
local present_input, present_loops, arrival_input
local most_created -- no new record takes the order of one in a dropped future, since Stop may bring that back
local has_todays_code
local is_scanned -- nothing has run since the store's last scan
local most_slots = 0

-- What was typed is the user's, and stays as it is wherever the world goes. But a tick that runs again must find it
-- as it was.

local function take_typed()
  local typed = { names = tables.copy(environment.typed), values = {}, nodes = {} }
  typed.texts = tables.filter(sources.texts, function(name) return not name:find("%.lua$") end)
  for name in next, typed.names do typed.values[name] = rawget(globals, name) end
  for node in next, store.restless do
    typed.nodes[node] = watchlist.held[node] and watchlist.rank(node) == scope.TYPED and watchlist.read(node) or nil
  end
  return typed
end

--- Puts what was typed in place, and gives what was there.
function travel.exchange(typed)
  local former = take_typed()
  for name in next, former.names do rawset(globals, name, nil) end
  tables.refill(environment.typed, typed.names)
  for name, value in next, typed.values do rawset(globals, name, value) end
  for node, copy in next, typed.nodes do watchlist.write(node, copy) end
  tables.copy(typed.texts, sources.texts)
  return former
end

--- For an excursion: makes the world what it was at a keyframe.
function travel.visit(index)
  if not is_scanned then store.scan_after_rerun() end
  is_scanned = false
  store.move(timeline.keyframes, travel.place, index)
  travel.place, most_slots = index, math.max(most_slots, state.slot_count)
  host.use_code(timeline.keyframes[index].code)
  playback.rewound()
end

--- The index of the keyframe that a kept tick is run from.
function travel.keyframe_before(tick)
  local index = #timeline.keyframes
  while index > 1 and timeline.keyframes[index].tick >= tick do index = index - 1 end
  return index
end

--- For an excursion: makes the world what it was at the end of a tick, with the code that it had.
function travel.reach(tick)
  local index = travel.keyframe_before(tick)
  travel.visit(index)
  for next_tick = state.tick + 1, tick do playback.tick(timeline.entries[next_tick]) end
end

--- For an excursion: iterates over some kept ticks, with the world as it was at the end of each.
function travel.through(first, last)
  return function(_, tick)
    tick = tick + 1
    if tick > last then return nil end
    local keyframe = timeline.keyframes[travel.place + 1]
    if tick == first or keyframe and keyframe.tick < tick then
      travel.reach(tick)
    else
      playback.tick(timeline.entries[tick])
    end
    return tick
  end, nil, first - 1
end

--- For an excursion: applies the edits that the files have had since; or only up to a keyframe's `code`.
function travel.catch_up(code)
  local _ <close> = journal.replaying()
  local _, problem = host.catch_up_code(code)
  guard.hold()
  if problem then playback.doubts[UNFIT .. problem] = true end
end

local function land(tick, typed, wants_todays_code)
  if tick == timeline.last then
    travel.visit(#timeline.keyframes)
    playback.close(true)
    travel.place = nil
  else
    travel.reach(tick)
    if wants_todays_code then travel.catch_up() end
    playback.show()
    store.scan_after_rerun()
  end
  has_todays_code = wants_todays_code
  travel.exchange(typed)
  most_slots = math.max(most_slots, state.slot_count)
  looks.restyle_all(most_slots)
  if not travel.place then return end
  input.note_overdue(present_input)
  arrival_input = deep.copy(state.input)
end

--- Runs `work(typed)`, which may go anywhere in the past, and then takes the world to `tick`, even after an error.
--- `typed` is a list of one thing, for `exchange`. With `is_rough`, the past keeps its code until it goes on.
function travel.excursion(work, tick, is_rough)
  local _ <close> = guard.shield()
  if travel.place then
    store.scan()
  else
    if not timeline.keyframe() then fault.raise("History is off: %s.", timeline.excuse) end
    travel.place, present_input, most_slots = #timeline.keyframes, deep.copy(state.input), state.slot_count
    present_loops, most_created = sound.looping(), state.created
    travel.unfiled = built.unfiled()
    host.note_today()
    playback.open()
  end
  local typed, pressed = { take_typed() }, not tick and deep.copy(state.input)
  local home, was_arrival = tick or state.tick, arrival_input
  travel.is_under_way, is_scanned, playback.doubts = true, true, {}
  local ok, result = xpcall(work, errors.capture, typed)
  guard.hold()
  local doubts = playback.doubts
  playback.doubts = tick and doubts or {}
  land(home, typed[1], not is_rough)
  if pressed and travel.place then state.input, arrival_input = pressed, was_arrival end
  travel.is_under_way = false
  for doubt in ordered.pairs(is_rough and {} or doubts) do host.warn("warning: " .. doubt) end
  if not ok then error(result, 0) end
  return result
end

function travel.seek(tick, is_rough)
  if tick == state.tick and (is_rough or has_todays_code or not travel.place) then return end
  travel.excursion(function() end, tick, is_rough)
end

--- Builds the physics for the world as it is, as a load does. With `keeps_drag`, the pointer still holds its body.
function travel.build(keeps_drag)
  for _, force in ipairs(forces.all()) do
    if force._crowd then pushing.forget(force) end
  end
  local drag = journal.hand().drag
  sync.go_on()
  if drag and keeps_drag then journal.repeat_drag(drag) end
end

local function leave_future()
  playback.close(false)
  state.created = math.max(state.created, most_created)
end

--- Makes the past the present, and drops what came after. With `is_rerun`, the input stays as it was then.
function travel.branch(is_rerun)
  local _ <close> = guard.shield()
  travel.is_under_way = true
  if not has_todays_code then travel.catch_up() end
  leave_future()
  sound.resume(sound.looping(), present_loops)
  travel.build(is_rerun)
  if is_rerun then state.input.overdue = nil else input.bring_up_to(present_input, arrival_input) end
  timeline.cut_off(travel.place, timeline.cause or travel.BRANCH)
  travel.place, travel.is_under_way = nil, false
  for thread in next, watchlist.coroutines do
    if coroutine.status(thread) ~= "dead" then
      host.warn("warning: " .. playback.about(thread, "it goes on from where it is"))
    end
  end
end

--- In the past: branches if the world has been changed since the last scan.
function travel.settle()
  local _ <close> = guard.shield()
  local is_changed = false
  store.scan(function(...) is_changed = is_changed or scope.is_change(...) end)
  if is_changed then travel.branch() end
end

--- For when the world is about to be replaced.
function travel.abandon()
  if travel.place then leave_future() end
  travel.place = nil
  playback.forget()
  timeline.clear()
end

return travel
