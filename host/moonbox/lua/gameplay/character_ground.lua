-- Keeps a character to its ground, which is made from a contact or a ray's hit.
local motion = require "entities.motion"
local sensing = require "gameplay.character_sensing"

local grounding = {}

grounding.RISING = 1 -- pixels a second away from the ground that are more than rounding

local FARTHEST_CARRY = 100 -- pixels; a platform that is put further away leaves its rider behind

function grounding.speed_along(body, ground)
  return (body.vx - ground.vx) * ground.ny - (body.vy - ground.vy) * ground.nx
end

function grounding.speed_away(body, ground)
  return (body.vx - ground.vx) * ground.nx + (body.vy - ground.vy) * ground.ny
end

--- The ground at a contact: a copy of it, with the velocity of its point and the position of its body.
--- It overwrites `ground`, if one is given.
function grounding.at(contact, ground)
  local other = motion.current(contact.other)
  ground = ground or {}
  ground.other, ground.x, ground.y, ground.nx, ground.ny = other, contact.x, contact.y, contact.nx, contact.ny
  ground.vx, ground.vy = sensing.velocity_at(other, ground.x, ground.y)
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

--- Over a crest the ground falls away, and the character goes down with it.
function grounding.keep_to(body, before, contact, dt)
  local speed = grounding.speed_along(body, before)
  if not contact then
    local steepness = math.tan(math.min(sensing.setting(body, "max_slope"), 1.25))
    local rise
    contact, rise = sensing.probe(body, 1, 1 + 2 * math.abs(speed) * dt * steepness)
    if not contact then return nil end
    grounding.seat(body, rise)
  end
  local ground = grounding.at(contact, before)
  if grounding.speed_away(body, ground) > grounding.RISING then grounding.set_speed(body, ground, speed) end
  return ground
end

--- A hard landing sinks in by a step's fall, which the solver would take a while to undo.
function grounding.land(body, ground, fall)
  local under, rise = sensing.probe(body, fall + 1, 0)
  if under and under.other == ground.other and rise > 0 then grounding.seat(body, rise) end
  return ground
end

--- Follows what a script has done to the platform since the last step.
function grounding.ride(body, ground)
  local platform = motion.current(ground.other)
  local dx, dy = platform.x - ground.platform_x, platform.y - ground.platform_y
  if (dx ~= 0 or dy ~= 0) and math.abs(dx) + math.abs(dy) < FARTHEST_CARRY then
    motion.changing(body)
    body.x, body.y, ground.x, ground.y = body.x + dx, body.y + dy, ground.x + dx, ground.y + dy
  end
  local vx, vy = sensing.velocity_at(platform, ground.x, ground.y)
  if platform.body_type ~= "dynamic" and (vx ~= ground.vx or vy ~= ground.vy) then
    motion.changing(body)
    body.vx, body.vy, ground.vx, ground.vy = body.vx + vx - ground.vx, body.vy + vy - ground.vy, vx, vy
  end
end

return grounding
