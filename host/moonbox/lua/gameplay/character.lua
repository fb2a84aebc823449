-- Walks each Physics_Character. It has no friction, so no wall holds it; a force does the work of its feet, so the
-- solver still has the last word against walls and crates.
local class = require "scripting.class"
local environment = require "scripting.environment"
local forces = require "physics.forces"
local grounding = require "gameplay.character_ground"
local mass = require "physics.mass"
local motion = require "entities.motion"
local records = require "entities.records"
local roster = require "core.roster"
local sensing = require "gameplay.character_sensing"
local state = require "core.state"

local character = {}

local setting = sensing.setting

-- { owner, move: this tick's wish }, and from the last step:
--   _touches  its contacts
--   _ground   the one that it stands on, with that point's velocity and its body's position
--   _x, _y    where it ended the step
--   _drift    the sideways speed of the last ground, which it keeps in the air
--   _height   where it began the step, and _speed: how fast along the ground, unless it was leaving that
local WALKER = records.family("a walker")
local active = roster.new()

function WALKER.link(walker) active:set(walker, true) end

function WALKER.unlink(walker) active:set(walker, false) end

local LEAVING = 20 -- pixels a second away from the ground that are more than its tremor
local LEAST_PUSH = 1e-6 -- pixels a second, each second; with none, it can sleep
local STEP_REACH = 1 -- pixels
local NONE = {}

--- The walker of a character's record.
function character.of(body)
  if not body.removed_at and (not body.walker or body.walker.removed_at) then
    body.walker = records.start(records.new(WALKER, {}, { owner = body }))
  end
  return body.walker
end

local function was_displaced(walker)
  local body = motion.current(walker.owner)
  return walker._x ~= body.x or walker._y ~= body.y
end

--- What it stands on, unless a script has since taken either away.
function character.ground(walker)
  local ground, body = walker._ground, walker.owner
  local other = ground and ground.other
  local is_there = other and other.shapes and not other.removed_at and other.world == body.world
  return is_there and not body.removed_at and not was_displaced(walker) and ground or nil
end

function character.jump(walker)
  local ground = character.ground(walker)
  if not ground then return false end
  motion.changing(walker.owner).vy = math.max(ground.vy, 0) + setting(walker.owner, "jump_speed")
  walker._ground = nil
  return true
end

local function limited(value, most)
  return math.min(math.max(value, -most), most)
end

local function direction_of(walker)
  local move = walker.move or 0
  return move > 0 and 1 or move < 0 and -1 or 0
end

local function walk(body, ground, move, dt)
  local world, weight = state.worlds[body.world], mass.of(body)
  local along_x, along_y = ground.ny, -ground.nx
  local hold = -(world.gravity_x * along_x + world.gravity_y * along_y) * body.gravity_scale
  local wanted = (move * setting(body, "walk_speed") - grounding.speed_along(body, ground)) / dt
  local push = hold + limited(wanted, setting(body, "walk_acceleration"))
  if math.abs(push) > LEAST_PUSH then motion.push(body, weight * push * along_x, weight * push * along_y) end
  -- With this, the character's weight bears straight down on a seesaw.
  if ground.other.body_type == "dynamic" and math.abs(hold) > LEAST_PUSH then
    local load = limited(weight * hold, 1e11)
    forces.force(ground.other.object, -load * along_x, -load * along_y, ground.x, ground.y)
  end
end

local function steer(body, touches, wanted, dt)
  local change = limited(wanted - body.vx, setting(body, "air_acceleration") * dt)
  if change == 0 then return end
  if touches[1] then return motion.push(body, mass.of(body) * change / dt, 0) end
  motion.changing(body).vx = body.vx + change -- a force in free flight would change the height of the jump
end

local function drive(walker, dt)
  local body, ground, move, touches = walker.owner, character.ground(walker), walker.move, walker._touches or NONE
  walker._ground = ground
  if was_displaced(walker) then walker._drift = nil end
  if ground then grounding.ride(body, ground) end
  walker._speed = ground and grounding.speed_away(body, ground) <= grounding.RISING and grounding.speed_along(body, ground) or nil
  if sensing.obstacle(body, touches, direction_of(walker)) then move = nil end
  if ground then return walk(body, ground, move or 0, dt) end
  if move then steer(body, touches, (walker._drift or 0) + move * setting(body, "walk_speed"), dt) end
end

-- Lifts it over a low step that it has just met, and gives back the speed that the step took.
local function climb(walker, ground)
  local body, direction = walker.owner, direction_of(walker)
  local is_blocked = walker._speed and sensing.obstacle(body, walker._touches, direction)
  local rise = is_blocked and sensing.step_ahead(body, direction, STEP_REACH)
  if not rise then return false end
  grounding.seat(body, rise)
  body.x, walker._touches = body.x + direction * STEP_REACH, NONE
  grounding.set_speed(body, ground, walker._speed)
  return true
end

local function feel(walker, dt)
  local body, before = motion.current(walker.owner), walker._ground
  walker._touches = sensing.touches(body)
  if climb(walker, before) then return grounding.keep_to(body, before, nil, dt) or grounding.note(before) end
  local ground = sensing.choose(body, walker._touches, direction_of(walker))
  if before and grounding.speed_away(body, before) <= grounding.RISING then return grounding.keep_to(body, before, ground, dt) end
  if not ground or grounding.speed_away(body, grounding.note(ground)) > LEAVING then return nil end
  return before and ground or grounding.land(body, ground, math.max(0, (walker._height or body.y) - body.y))
end

-- A reload may have given its class another parent.
local function is_walking(body)
  return body.spawned and body.body_type == "dynamic" and not body.remote
    and class.descends(body.class, environment.built_in.Physics_Character)
end

function character.before_step(dt)
  if not next(active.members) then return end
  for walker in active:each() do
    if is_walking(walker.owner) then drive(walker, dt) end
    walker._height = motion.current(walker.owner).y
  end
end

function character.after_step(dt)
  if not next(active.members) then return end
  for walker in active:each() do
    local body = motion.current(walker.owner)
    local ground = is_walking(body) and feel(walker, dt) or nil
    walker._ground, walker._drift, walker.move = ground, ground and ground.vx or walker._drift, nil
    walker._x, walker._y = body.x, body.y
  end
end

return character
