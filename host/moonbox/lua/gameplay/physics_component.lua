-- Moves the entities that have a PhysicsComponent.
local motion = require "entities.motion"
local roster = require "core.roster"
local validators = require "scripting.validators"

local physics_component = {}

physics_component.active = roster.new() -- of components

local function limited(speed)
  return math.min(math.max(speed, -validators.LARGEST), validators.LARGEST)
end

function physics_component.kick(glider, ix, iy)
  glider.vx, glider.vy = limited(glider.vx + ix / glider.mass), limited(glider.vy + iy / glider.mass)
end

local function glide(glider, dt)
  if glider.force_x then physics_component.kick(glider, glider.force_x * dt, glider.force_y * dt) end
  glider.force_x, glider.force_y = nil, nil
  local kept = math.max(0, 1 - glider.drag * dt)
  local vx, vy = glider.vx * kept, glider.vy * kept
  glider.vx, glider.vy = vx, vy

  local entity = motion.changing(glider.owner)
  if glider.follow_vector and (vx ~= 0 or vy ~= 0) then entity.angle = math.atan(vy, vx) end
  entity.x, entity.y, entity.vx, entity.vy = entity.x + vx * dt, entity.y + vy * dt, vx, vy
end

function physics_component.move(dt)
  if not next(physics_component.active.members) then return end
  for glider in physics_component.active:each() do
    if glider.owner.spawned and not (glider.owner.shapes or glider.owner.remote) then glide(glider, dt) end
  end
end

return physics_component
