-- Keeps a character to its ground, which is made from a contact or a ray's hit.
local motion = require "entities.motion"
local scale = require "physics.scale"
local sensing = require "gameplay.character_sensing"

local grounding = {}

local RISING = 1 -- pixels a second away from the ground that are more than rounding
local FARTHEST_CARRY = 100 -- pixels; a platform that is put further away leaves its rider behind

function grounding.speed_along(body, ground)
  return (body.vx - ground.vx) * ground.ny - (body.vy - ground.vy) * ground.nx
end

--- Whether it moves away from the ground, at over `least` pixels a second.
function grounding.is_leaving(body, ground, least)
  local speed = (body.vx - ground.vx) * ground.nx + (body.vy - ground.vy) * ground.ny
  return speed > 0 and speed > (least or RISING) * scale.pixel(body.world)
end

--- The ground at a contact: a copy of it, with the velocity of its point and the position of its body.
--- It overwrites `ground`, if one is given.
function grounding.at(contact, ground)
  local other = motion.current(contact.other)
  ground = ground or {}
  ground.other, ground.x, ground.y, ground.nx, ground.ny = other, contact.x, contact.y, contact.nx, contact.ny
  ground.vx, ground.vy = sensing.velocity_at(ground)
  ground.platform_x, ground.platform_y = other.x, other.y
  return ground
end

function grounding.seat(body, rise)
  motion.changing(body).y = body.y + rise
end

function grounding.set_speed(body, ground, speed)
  motion.changing(body)
  body.vx, body.vy = ground.vx + speed * ground.ny, ground.vy - speed * ground.nx
end

--- Slows it, and backs it out of what it has just walked `stride` into. Both are along the ground: the solver's way,
--- along the obstacle's normal, would lift it. `footing` is its contact with the ground, if it still has one.
function grounding.stop_at(body, ground, footing, obstacle, stride)
  local nx, ny, most = ground.nx, ground.ny, stride + scale.pixel(body.world)
  local facing, leaning = obstacle.nx * ny - obstacle.ny * nx, obstacle.nx * nx + obstacle.ny * ny
  local up = footing and sensing.depth(body, footing, nx, ny, most) or 0
  local out = sensing.depth(body, obstacle, obstacle.nx, obstacle.ny, most) - up * leaning
  local back = math.max(-most, math.min(out / facing, most))
  local allowed = (body.vx - ground.vx) * obstacle.nx + (body.vy - ground.vy) * obstacle.ny
  grounding.set_speed(body, ground, allowed / facing)
  body.x, body.y = body.x + back * ny + up * nx, body.y - back * nx + up * ny
  return grounding.at(ground, ground)
end

--- Over a crest the ground falls away, and the character goes down with it.
function grounding.keep_to(body, before, contact, dt)
  local speed, is_held = grounding.speed_along(body, before), contact ~= nil
  if not is_held then
    local steepness = math.tan(math.min(sensing.setting(body, "max_slope"), 1.25))
    local pixel = scale.pixel(body.world)
    local rise
    contact, rise = sensing.probe(body, pixel, pixel + 2 * math.abs(speed) * dt * steepness)
    if not contact then return nil end
    grounding.seat(body, rise)
  end
  local ground = grounding.at(contact, before)
  if not is_held or grounding.is_leaving(body, ground) then grounding.set_speed(body, ground, speed) end
  return ground
end

--- A hard landing sinks in by a step's fall, which the solver would take a while to undo.
function grounding.land(body, ground, fall)
  local under, rise = sensing.probe(body, fall + scale.pixel(body.world), 0)
  if under and under.other == ground.other and rise > 0 then grounding.seat(body, rise) end
  return ground
end

--- Follows what a script has done to the platform since the last step.
function grounding.ride(body, ground)
  local platform = motion.current(ground.other)
  local dx, dy = platform.x - ground.platform_x, platform.y - ground.platform_y
  if (dx ~= 0 or dy ~= 0) and math.abs(dx) + math.abs(dy) < FARTHEST_CARRY * scale.pixel(body.world) then
    motion.changing(body)
    body.x, body.y, ground.x, ground.y = body.x + dx, body.y + dy, ground.x + dx, ground.y + dy
  end
  local vx, vy = sensing.velocity_at(ground)
  if platform.body_type ~= "dynamic" and (vx ~= ground.vx or vy ~= ground.vy) then
    motion.changing(body)
    body.vx, body.vy, ground.vx, ground.vy = body.vx + vx - ground.vx, body.vy + vy - ground.vy, vx, vy
  end
end

return grounding
