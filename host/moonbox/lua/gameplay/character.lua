-- The character controller. It has no friction, so no wall holds it; a force does the work of its feet, so the
-- solver still has the last word against walls and crates.
local environment = require "scripting.environment"
local forces = require "physics.forces"
local grounding = require "gameplay.character_ground"
local mass = require "physics.mass"
local motion = require "entities.motion"
local pausing = require "entities.pausing"
local records = require "entities.records"
local roster = require "core.roster"
local scale = require "physics.scale"
local sensing = require "gameplay.character_sensing"
local space = require "physics.space"
local state = require "core.state"
local subclasses = require "scripting.subclasses"
local tables = require "core.tables"

local character = {}

local current, setting = motion.current, sensing.setting

-- A character's controller; saves call it a walker. It has `move`, this tick's wish, and from the last step:
--   contacts          { other, x, y, nx, ny } each
--   ground            the one that it stands on, with that point's velocity and its body's position
--   last_x, last_y    where it ended the step
--   drift             the sideways speed of the last ground, which it keeps in the air
-- Within a tick, `_height` is the y with which it began the step. Unless it was leaving the ground,
-- `_speed` is how fast it began along that, and `_travel` how fast it would end past what stands beside the ground.
local CONTROLLER = records.family("a walker", nil, {
  kept = "move contacts ground last_x last_y drift", derived = "_height _speed _travel",
})
records.declare(records.ENTITY, { kept = "walker" })

local function has_numbers(subject, keys)
  for key in keys:gmatch("%S+") do
    if type(subject[key]) ~= "number" then return false end
  end
  return true
end

local function is_contact(contact, more)
  return has_numbers(contact, "x y nx ny " .. more) and contact.other.family == records.ENTITY
end

function CONTROLLER.is_sound(controller)
  for _, contact in ipairs(controller.contacts or {}) do
    if not is_contact(contact, "") then return false end
  end
  return type(controller.drift or 0) == "number" and type(controller.move or 0) == "number"
    and (not controller.ground or is_contact(controller.ground, "vx vy platform_x platform_y"))
end

local active = roster.new()
active:track(CONTROLLER)

local LEAVING = 20 -- pixels a second away from the ground that are more than its tremor
local STILL = 1 -- pixels a second
local LEAST_PUSH = 1e-6 -- pixels a second, each second; with none, it can sleep
local STEP_REACH = 1 -- pixels
local NONE = {}

--- The controller of a character's record.
function character.of(body)
  if not body.removed_at and (not body.walker or body.walker.removed_at) then
    body.walker = records.start(records.new(CONTROLLER, {}, { owner = body }))
  end
  return body.walker
end

local function was_displaced(controller, body)
  return controller.last_x ~= body.x or controller.last_y ~= body.y
end

local function ground_under(controller, body)
  local ground = controller.ground
  local other = ground and ground.other
  local is_there = other and other.shapes and not other.removed_at and other.world == body.world
  return is_there and not body.removed_at and not was_displaced(controller, body) and ground or nil
end

--- What it stands on, unless a script has since taken either away.
function character.ground(controller)
  return ground_under(controller, current(controller.owner))
end

function character.jump(controller)
  local ground = character.ground(controller)
  if not ground then return false end
  motion.changing(controller.owner).vy = math.max(ground.vy, 0) + setting(controller.owner, "jump_speed")
  controller.ground = nil
  return true
end

local function limited(value, most)
  return value > most and most or value < -most and -most or value
end

local function direction_of(move)
  return move > 0 and 1 or move < 0 and -1 or 0
end

local function is_still(body, speed)
  return math.abs(speed) < STILL * scale.pixel(body.world)
end

-- The speed along the ground that it aims for. Against an obstacle it marks time, on a conveyor too.
local function pace(body, contacts, ground, move, speed)
  local wanted, belt = move * setting(body, "walk_speed"), ground.other.surface_speed
  local direction = direction_of(wanted + belt)
  if direction == 0 then return wanted end
  local is_blocked = sensing.obstacle(body, contacts, direction)
    or speed ~= wanted and is_still(body, speed + belt) and sensing.is_at_cliff(body, ground, direction)
  return is_blocked and -belt or wanted
end

local function walk(body, ground, acceleration)
  local world = state.worlds[body.world]
  local along_x, along_y = ground.ny, -ground.nx
  local hold = -(world.gravity_x * along_x + world.gravity_y * along_y) * body.gravity_scale
  local push = hold + acceleration
  if push > LEAST_PUSH or push < -LEAST_PUSH then
    local force = mass.of(body) * push
    motion.push(body, force * along_x, force * along_y)
  end
  -- With this, the character's weight bears straight down on a seesaw.
  if ground.other.body_type == "dynamic" and math.abs(hold) > LEAST_PUSH then
    local load = limited(mass.of(body) * hold, 1e11)
    forces.force(ground.other.object, -load * along_x, -load * along_y, ground.x, ground.y)
  end
end

local function steer(body, contacts, wanted, dt)
  local change = limited(wanted - body.vx, setting(body, "air_acceleration") * dt)
  if change == 0 then return end
  if contacts[1] then return motion.push(body, mass.of(body) * change / dt, 0) end
  motion.changing(body).vx = body.vx + change -- a force in free flight would change the height of the jump
end

local function drive(controller, body, dt)
  local ground, move, contacts = ground_under(controller, body), controller.move, controller.contacts or NONE
  controller.ground, controller._speed = ground, nil
  if ground then
    grounding.ride(body, ground)
    local speed = grounding.speed_along(body, ground)
    local wanted = pace(body, contacts, ground, move or 0, speed)
    local acceleration = wanted == speed and 0 or limited((wanted - speed) / dt, setting(body, "walk_acceleration"))
    if not grounding.is_leaving(body, ground) then
      controller._speed, controller._travel = speed, speed + acceleration * dt + ground.other.surface_speed
    end
    return walk(body, ground, acceleration)
  end
  if was_displaced(controller, body) then controller.drift = nil end
  if not move or sensing.obstacle(body, contacts, direction_of(move)) then return end
  steer(body, contacts, (controller.drift or 0) + move * setting(body, "walk_speed"), dt)
end

-- Lifts it over a low step that it has just met, and gives back the speed that the step took.
local function climb(controller, body, ground, direction)
  if not (controller._speed and sensing.obstacle(body, controller.contacts, direction)) then return false end
  local reach = STEP_REACH * scale.pixel(body.world)
  local rise = sensing.step_ahead(body, direction, reach)
  if not rise then return false end
  grounding.seat(body, rise)
  body.x, controller.contacts = body.x + direction * reach, {}
  grounding.set_speed(body, ground, controller._speed)
  return true
end

local function sense(controller, body, dt)
  local before, direction = controller.ground, direction_of(controller.move or 0)
  if before and climb(controller, body, before, direction) then
    return grounding.keep_to(body, before, nil, dt) or grounding.at(before)
  end
  local contact = sensing.choose(body, controller.contacts, direction)
  if before and not grounding.is_leaving(body, before) then return grounding.keep_to(body, before, contact, dt) end
  local travel = before and controller._speed and not is_still(body, controller._travel) and controller._travel
  local deflector = travel and sensing.deflector(body, controller.contacts, before, direction_of(travel))
  if deflector then return grounding.stop_at(body, before, contact, deflector, math.abs(travel) * dt) end
  if not contact then return nil end
  local ground = grounding.at(contact)
  if grounding.is_leaving(body, ground, LEAVING) then return nil end
  return before and ground or grounding.land(body, ground, math.max(0, (controller._height or body.y) - body.y))
end

-- A reload may have given its class another parent.
local function is_walking(body, is_character)
  return body.spawned and body.body_type == "dynamic" and not body.remote and is_character[body.class]
end

local function unpaused()
  if not pausing.is_any then return active:list() end
  return tables.map(active:list(), function(controller) return not pausing.holds(controller.owner) and controller end)
end

function character.before_step(dt)
  local controllers = unpaused()
  if not controllers[1] then return end
  local is_character = subclasses.of(environment.built_in.Physics_Character)
  for index = 1, #controllers do
    local controller = controllers[index]
    local body = current(controller.owner)
    if is_walking(body, is_character) then drive(controller, body, dt) end
    controller._height = body.y
  end
end

local function stand_on(controller, body, ground)
  controller.ground, controller.drift, controller.move = ground, ground and ground.vx or controller.drift, nil
  controller.last_x, controller.last_y = body.x, body.y
end

function character.after_step(dt)
  local controllers = unpaused()
  if not controllers[1] then return end
  local is_character = subclasses.of(environment.built_in.Physics_Character)
  local walking, bodies, contacts = {}, {}, {}
  for index = 1, #controllers do
    local controller = controllers[index]
    local body, place = current(controller.owner), #walking + 1
    if is_walking(body, is_character) then
      controller.contacts = controller.contacts or {}
      walking[place], bodies[place], contacts[place] = controller, body, controller.contacts
    else
      stand_on(controller, body, nil)
    end
  end
  space.contacts(bodies, contacts)
  for index = 1, #walking do
    local controller, body = walking[index], bodies[index]
    stand_on(controller, body, sense(controller, body, dt))
  end
end

return character
