-- Moves the entities that have a PhysicsComponent.
local components = require "entities.components"
local motion = require "entities.motion"
local pausing = require "entities.pausing"
local records = require "entities.records"
local roster = require "core.roster"
local validators = require "scripting.validators"

local physics_component = {}

records.declare(components.COMPONENT, { kept = "vx vy force_x force_y" })

physics_component.active = roster.new() -- of components

local function limited(speed)
  return math.min(math.max(speed, -validators.LARGEST), validators.LARGEST)
end

function physics_component.kick(mover, ix, iy)
  mover.vx, mover.vy = limited(mover.vx + ix / mover.mass), limited(mover.vy + iy / mover.mass)
end

local function glide(mover, dt)
  if mover.force_x then physics_component.kick(mover, mover.force_x * dt, mover.force_y * dt) end
  mover.force_x, mover.force_y = nil, nil
  local kept = math.max(0, 1 - mover.drag * dt)
  local vx, vy = mover.vx * kept, mover.vy * kept
  mover.vx, mover.vy = vx, vy

  local entity = motion.changing(mover.owner)
  if mover.follow_vector and (vx ~= 0 or vy ~= 0) then entity.angle = math.atan(vy, vx) end
  entity.x, entity.y, entity.vx, entity.vy = entity.x + vx * dt, entity.y + vy * dt, vx, vy
end

function physics_component.move(dt)
  if not next(physics_component.active.members) then return end
  for mover in physics_component.active:each() do
    local entity = mover.owner
    if pausing.is_any and pausing.holds(entity) then
      mover.force_x, mover.force_y = nil, nil
    elseif entity.spawned and not (entity.shapes or entity.remote) then
      glide(mover, dt)
    end
  end
end

return physics_component
