-- While the world is paused in the past, draws the path that the selection took, and as a ghost the one that it would
-- take with today's code and the same input.
--
-- Physics that is built anew does not go on exactly as the live one did. So the past's own code is run that way too,
-- and there is a ghost only from where the two runs part.
local control = require "state.control"
local guard = require "core.guard"
local motion = require "entities.motion"
local overlay = require "render.overlay"
local painting = require "editor.painting"
local playback = require "history.playback"
local scale = require "physics.scale"
local selection = require "console.selection"
local state = require "core.state"
local tables = require "core.tables"
local timeline = require "history.timeline"
local travel = require "history.travel"

local futures = {}

local AHEAD, BEHIND, SHORTEST = 240, 120, 30 -- ticks
local MOST_WORK = 400000 -- entities times ticks, past which the paths are shorter
local UNSEEN, UNSEEN_TURN = 0.05, 0.001 -- pixels and radians, of a difference
local LEAP = 50 -- pixels in a tick, beyond what its velocity explains, that make a gap in a path
local STRIDE, OUTLINE_EVERY = 3, 12 -- pixels of a line's shortest piece; ticks
local REPLACING = tables.set "start_scene load_world stop"

-- Each is { record, from, to, entry: that of its last tick }, and by tick a pose, where the entity exists.
local path
local ghost -- also { code: today's, parts_at: the first tick that differs, if one does }

local function pose_of(record)
  if state.by_id[record.id] ~= record then return nil end
  motion.current(record)
  local step = (math.abs(record.vx) + math.abs(record.vy)) * state.DT
  return { x = record.x, y = record.y, angle = record.angle, step = step }
end

local function distance(a, b)
  return math.abs(a.x - b.x) + math.abs(a.y - b.y)
end

local function breathe()
  guard.release()
  guard.check()
  guard.hold()
end

local function poses_for(record, from, to)
  return { record = record, from = from, to = to, entry = timeline.entries[to] }
end

-- A future that is dropped takes its entries with it.
local function is_current(poses, record)
  return poses and poses.record == record and poses.entry == timeline.entries[poses.to]
end

local function todays_code()
  return timeline.keyframes[#timeline.keyframes].code
end

local function trace(record, from, to)
  local poses = poses_for(record, from, to)
  for tick in travel.through(from, to) do
    poses[tick] = pose_of(record)
    breathe()
  end
  return poses
end

-- Runs on with real physics, while the entity and its scene last. `edits` has by tick the code that comes after it.
local function rehearse(poses, edits)
  playback.start_rehearsal(travel.build)
  poses[poses.from], control.muted_action = pose_of(poses.record), nil
  for tick = poses.from + 1, poses.to do
    if edits[tick - 1] then travel.catch_up(edits[tick - 1]) end
    if not playback.rehearse(timeline.entries[tick]) or REPLACING[control.muted_action] then break end
    poses[tick] = pose_of(poses.record)
    if not poses[tick] then break end
    breathe()
  end
  return poses
end

-- By tick, the edits since the world's keyframe.
local function edits_since()
  local keyframes, edits = timeline.keyframes, {}
  for index = travel.place + 1, #keyframes do
    if keyframes[index].code ~= keyframes[index - 1].code then edits[keyframes[index].tick] = keyframes[index].code end
  end
  return edits
end

local function first_difference(old, new)
  local unseen = UNSEEN * scale.pixel(new.record.world)
  for tick = new.from, new.to do
    local a, b = old[tick], new[tick]
    if a ~= b and not (a and b and distance(a, b) <= unseen and math.abs(a.angle - b.angle) <= UNSEEN_TURN) then
      return tick
    end
  end
end

local function haunt(new, edits, typed)
  travel.reach(new.from)
  local old = rehearse(poses_for(new.record, new.from, new.to), edits)
  travel.reach(new.from)
  travel.catch_up()
  travel.exchange(typed)
  new.parts_at = first_difference(old, rehearse(new, {}))
end

local function has_ghost(record)
  return is_current(ghost, record) and ghost.from == state.tick and ghost.code == todays_code()
end

--- Works out what is missing, which takes a while. Gives the first tick in which the ghost differs, if it does.
function futures.refresh()
  local record, now = selection.record(), state.tick
  if not (record and travel.place) then return nil end
  local first, last = timeline.range()
  local share = math.min(MOST_WORK / (state.count * AHEAD), 1)
  local from = math.max(first, now - math.floor(BEHIND * share))
  local to = math.min(last, now + math.max(math.floor(AHEAD * share), SHORTEST))
  if not (is_current(path, record) and path.from <= from and path.to >= to) then
    from, to = math.max(first, from - SHORTEST), math.min(last, to + SHORTEST)
    path = travel.excursion(function() return trace(record, from, to) end)
  end
  if not has_ghost(record) then
    local new, edits = poses_for(record, now, math.min(path.to, now + AHEAD)), edits_since()
    if next(edits) then travel.excursion(function(typed) haunt(new, edits, typed[1]) end) end
    new.code, ghost = todays_code(), new
  end
  return ghost.parts_at
end

local function paint_line(poses, from, to, pen, pixel)
  local start
  for tick = from, to do
    local before, pose = poses[tick - 1], poses[tick]
    if not (start and pose) or distance(before, pose) > LEAP * pixel + before.step + pose.step then
      start = pose
    elseif distance(start, pose) >= STRIDE * pixel then
      overlay.line(start.x, start.y, pose.x, pose.y, pen)
      start = pose
    end
  end
end

painting.on_selection(function(record, pen, outline)
  if not (travel.place and is_current(path, record)) then return end
  local now, pixel = state.tick, scale.pixel(record.world)
  paint_line(path, now - BEHIND, now, pen("earlier", 2), pixel)
  paint_line(path, now, now + AHEAD, pen("selected", 2.5), pixel)
  if not (has_ghost(record) and ghost.parts_at) then return end
  paint_line(ghost, ghost.parts_at - 1, ghost.to, pen("ghost", 2.5), pixel)
  local last = ghost.to
  while last >= ghost.parts_at and not ghost[last] do last = last - 1 end
  for tick = last, ghost.parts_at, -OUTLINE_EVERY do
    outline(record, tick == last and pen("ghost", 2.5) or pen("faint_ghost", 1.5), ghost[tick])
  end
end)

return futures
