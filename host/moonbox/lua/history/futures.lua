-- While the world is paused in the past, draws the path that the selection took, and as a ghost the one that it would
-- take with today's code and the same input.
--
-- Physics that is built anew does not go on exactly as the live one did. So the old code is run that way too, and the
-- ghost leaves the true path only where the two runs part.
local guard = require "core.guard"
local motion = require "entities.motion"
local overlay = require "render.overlay"
local painting = require "editor.painting"
local playback = require "history.playback"
local selection = require "console.selection"
local state = require "core.state"
local timeline = require "history.timeline"
local travel = require "history.travel"

local futures = {}

local AHEAD, BEHIND, SHORTEST = 240, 120, 30 -- ticks
local MOST_WORK = 400000 -- entities times ticks, past which the paths are shorter

local path -- { record, keyframe: the newest, from, to, and by tick a pose }
local ghost -- { path, from, and by tick a pose }

local function pose_of(record)
  if state.by_id[record.id] ~= record then return nil end
  motion.current(record)
  return { x = record.x, y = record.y, angle = record.angle }
end

local function breathe()
  guard.release()
  guard.check()
  guard.hold()
end

local function trace(record, from, to)
  local poses = { record = record, keyframe = timeline.keyframes[#timeline.keyframes], from = from, to = to }
  for tick in travel.through(from, to) do
    poses[tick] = pose_of(record)
    breathe()
  end
  return poses
end

local function rehearse(record, from, to, has_todays_code)
  travel.reach(from)
  if has_todays_code then travel.catch_up() end
  playback.start_rehearsal(travel.build)
  local poses = { [from] = pose_of(record) }
  for tick = from + 1, to do
    if not playback.rehearse(timeline.entries[tick]) then break end
    poses[tick] = pose_of(record)
    breathe()
  end
  return poses
end

local function is_same(a, b)
  return a == b or a and b and a.x == b.x and a.y == b.y and a.angle == b.angle
end

local function haunt(record, from, to)
  local old, new = rehearse(record, from, to, false), rehearse(record, from, to, true)
  local tick = from
  while tick <= to and is_same(old[tick], new[tick]) do new[tick], tick = path[tick], tick + 1 end
  new.parts_at = tick <= to and tick or nil
  return new
end

local function is_edited()
  for index = travel.place + 1, #timeline.keyframes do
    local cause = timeline.keyframes[index].cause
    if cause and cause.hook == "reload" then return true end
  end
  return false
end

local function is_current(record)
  return path and path.record == record and path.keyframe == timeline.keyframes[#timeline.keyframes]
end

--- Works out what is missing, which takes a while. Gives the first tick in which the ghost differs, if it does.
function futures.refresh()
  local record, now = selection.record(), state.tick
  if not (record and travel.place) then return nil end
  local first, last = timeline.range()
  local share = math.min(MOST_WORK / (state.count * AHEAD), 1)
  local from = math.max(first, now - math.floor(BEHIND * share))
  local to = math.min(last, now + math.max(math.floor(AHEAD * share), SHORTEST))
  local has_path = is_current(record) and path.from <= from and path.to >= to
  if not (has_path and ghost and ghost.from == now) then
    local needs_ghost = is_edited()
    ghost = nil
    if not has_path or needs_ghost then
      travel.excursion(function()
        path = has_path and path or trace(record, math.max(first, from - SHORTEST), math.min(last, to + SHORTEST))
        ghost = needs_ghost and haunt(record, now, to) or nil
      end)
    end
    ghost = ghost or {}
    ghost.from, ghost.to = now, to
  end
  return ghost.parts_at
end

local function paint_line(poses, from, to, pen, gap)
  for tick = from + 1, to, gap or 1 do
    local a, b = poses[tick - 1], poses[tick]
    if a and b and (a.x ~= b.x or a.y ~= b.y) then overlay.line(a.x, a.y, b.x, b.y, pen) end
  end
end

painting.on_selection(function(record, pen, outline)
  if not (travel.place and is_current(record)) then return end
  local now = state.tick
  paint_line(path, math.max(path.from, now - BEHIND), math.min(now, path.to), pen("earlier", 2))
  paint_line(path, math.max(now, path.from), math.min(path.to, now + AHEAD), pen("selected", 2.5))
  if not (ghost and ghost.from == now and ghost.parts_at) then return end
  paint_line(ghost, ghost.parts_at - 1, ghost.to, pen("ghost", 2.5))
  for tick = ghost.to, ghost.parts_at, -15 do
    if ghost[tick] then outline(record, pen("ghost", 1.5), ghost[tick]) end
  end
end)

return futures
