-- Walks each Physics_Character. It has no friction, so no wall holds it; a force does the work of its feet, so the
-- solver still has the last word against walls and crates.
local footing = require "footing"
local mass = require "mass"
local mirror = require "mirror"
local phases = require "phases"
local pushes = require "pushes"
local records = require "records"
local roster = require "roster"
local state = require "state"

local walkers = {}

local setting = footing.setting

-- { owner, move: this tick's wish }, and from the last step:
--   _touches  its contacts
--   _ground   the one that it stands on, with that point's velocity, its body's pose, and where the character was
--   _height   where it began the step, and _speed: how fast along the ground, unless it was leaving that
local WALKER = records.family("a walker")
local active = roster.new()

function WALKER.link(walker) active:set(walker, true) end

function WALKER.unlink(walker) active:set(walker, false) end

local RISING, LEAVING = 1, 20 -- pixels a second away from the ground: more than rounding; more than a tremor
local FARTHEST_CARRY = 100 -- pixels; a platform that is put further away leaves its rider behind
local LEAST_PUSH = 1e-6 -- pixels a second, each second; with none, it can sleep
local STEP_REACH = 1 -- pixels
local NONE = {}

--- The walker of a character's record.
function walkers.of(body)
  if not body.removed_at and (not body.walker or body.walker.removed_at) then
    body.walker = records.start(records.new(WALKER, {}, { owner = body }))
  end
  return body.walker
end

--- What it stands on, unless a script has since taken either away.
function walkers.ground(walker)
  local ground, body = walker._ground, mirror.current(walker.owner)
  if not ground or ground.other.removed_at or body.removed_at or ground.other.world ~= body.world then return nil end
  return ground.rider_x == body.x and ground.rider_y == body.y and ground or nil
end

function walkers.jump(walker)
  local ground = walkers.ground(walker)
  if not ground then return false end
  mirror.moving(walker.owner).vy = math.max(ground.vy, 0) + setting(walker.owner, "jump_speed")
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

local function speed_along(body, ground)
  return (body.vx - ground.vx) * ground.ny - (body.vy - ground.vy) * ground.nx
end

local function speed_away(body, ground)
  return (body.vx - ground.vx) * ground.nx + (body.vy - ground.vy) * ground.ny
end

-- Follows what a script has done to the platform since the last step.
local function ride(body, ground)
  local platform = mirror.current(ground.other)
  local dx, dy = platform.x - ground.platform_x, platform.y - ground.platform_y
  if (dx ~= 0 or dy ~= 0) and math.abs(dx) + math.abs(dy) < FARTHEST_CARRY then
    mirror.moving(body)
    body.x, body.y, ground.x, ground.y = body.x + dx, body.y + dy, ground.x + dx, ground.y + dy
  end
  local vx, vy = footing.velocity_at(platform, ground.x, ground.y)
  if platform.body_type ~= "dynamic" and (vx ~= ground.vx or vy ~= ground.vy) then
    mirror.moving(body)
    body.vx, body.vy, ground.vx, ground.vy = body.vx + vx - ground.vx, body.vy + vy - ground.vy, vx, vy
  end
end

local function walk(body, ground, move, dt)
  local world, weight = state.worlds[body.world], mass.of(body)
  local along_x, along_y = ground.ny, -ground.nx
  local hold = -(world.gravity_x * along_x + world.gravity_y * along_y) * body.gravity_scale
  local wanted = (move * setting(body, "walk_speed") - speed_along(body, ground)) / dt
  local push = hold + limited(wanted, setting(body, "walk_acceleration"))
  if math.abs(push) > LEAST_PUSH then mirror.add_force(body, weight * push * along_x, weight * push * along_y) end
  -- With this, the character's weight bears straight down on a seesaw.
  if ground.other.body_type == "dynamic" and math.abs(hold) > LEAST_PUSH then
    local load = limited(weight * hold, 1e11)
    pushes.force(ground.other.object, -load * along_x, -load * along_y, ground.x, ground.y)
  end
end

local function steer(body, touches, move, dt)
  local change = limited(move * setting(body, "walk_speed") - body.vx, setting(body, "air_acceleration") * dt)
  if change == 0 then return end
  if touches[1] then return mirror.add_force(body, mass.of(body) * change / dt, 0) end
  mirror.moving(body).vx = body.vx + change -- a force in free flight would change the height of the jump
end

local function drive(walker, dt)
  local body, ground, move, touches = walker.owner, walkers.ground(walker), walker.move, walker._touches or NONE
  walker._ground = ground
  if ground then ride(body, ground) end
  walker._speed = ground and speed_away(body, ground) <= RISING and speed_along(body, ground) or nil
  if footing.obstacle(body, touches, direction_of(walker)) then move = nil end
  if ground then return walk(body, ground, move or 0, dt) end
  if move then steer(body, touches, move, dt) end
end

local function note(body, ground)
  ground.vx, ground.vy = footing.velocity_at(ground.other, ground.x, ground.y)
  ground.platform_x, ground.platform_y, ground.rider_x, ground.rider_y = ground.other.x, ground.other.y, body.x, body.y
  return ground
end

local function seat(body, rise)
  mirror.moving(body).y = body.y + rise
end

local function set_speed(body, ground, speed)
  mirror.moving(body)
  body.vx, body.vy = ground.vx + speed * ground.ny, ground.vy - speed * ground.nx
end

-- Over a crest the ground falls away, and the character goes down with it.
local function keep_to(body, before, ground, dt)
  local speed = speed_along(body, before)
  if not ground then
    local reach = 1 + 2 * math.abs(speed) * dt * math.min(math.tan(math.min(setting(body, "max_slope"), 1.5)), 3)
    local rise
    ground, rise = footing.probe(body, 1, reach)
    if not ground then return nil end
    seat(body, rise)
  end
  if speed_away(body, note(body, ground)) > RISING then set_speed(body, ground, speed) end
  return ground
end

-- A hard landing sinks in by a step's fall, which the solver would take a while to undo.
local function land(body, ground, fall)
  local under, rise = footing.probe(body, fall + 1, 0)
  if under and under.other == ground.other and rise > 0 then seat(body, rise) end
  return note(body, ground)
end

-- Lifts it over a low step that it has just met, and gives back the speed that the step took.
local function climb(walker, ground)
  local body, direction = walker.owner, direction_of(walker)
  local is_blocked = walker._speed and footing.obstacle(body, walker._touches, direction)
  local rise = is_blocked and footing.step_ahead(body, direction, STEP_REACH)
  if not rise then return false end
  seat(body, rise)
  body.x, walker._touches = body.x + direction * STEP_REACH, NONE
  set_speed(body, ground, walker._speed)
  return true
end

local function feel(walker, dt)
  local body, before = mirror.current(walker.owner), walker._ground
  walker._touches = footing.touches(body)
  if climb(walker, before) then return keep_to(body, before, nil, dt) or note(body, before) end
  local ground = footing.choose(body, walker._touches, direction_of(walker))
  if before and speed_away(body, before) <= RISING then return keep_to(body, before, ground, dt) end
  if not ground or speed_away(body, note(body, ground)) > LEAVING then return nil end
  return before and ground or land(body, ground, math.max(0, (walker._height or body.y) - body.y))
end

local function is_walking(body)
  return body.spawned and body.body_type == "dynamic"
end

phases.on("before_step", function(dt)
  if not next(active.members) then return end
  for walker in active:each() do
    if is_walking(walker.owner) then drive(walker, dt) end
    walker._height = mirror.current(walker.owner).y
  end
end)

phases.on("after_step", function(dt)
  if not next(active.members) then return end
  for walker in active:each() do
    walker._ground, walker.move = is_walking(walker.owner) and feel(walker, dt) or nil, nil
  end
end)

return walkers
