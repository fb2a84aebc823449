-- Forces, torques and impulses on a body.
local mass = require "physics.mass"
local motion = require "entities.motion"
local records = require "entities.records"
local validators = require "scripting.validators"

local forces = {}

local ENTITY = records.ENTITY

local PUSH = {
  needs = "two numbers, and then a point if it is not at the centre",
  limits = validators.vector.limits,
}

-- Gives the body's record, the push, and its turning effect; or nil for a body that was removed in this tick.
local function parse(self, method, ...)
  local body = records.writable(ENTITY, self, method)
  if not body then return nil end
  local push_x, push_y, x, y = ...
  if type(push_x) == "table" then
    if push_x[3] ~= nil then x, y = push_x[3], push_x[4] else x, y = push_y, x end
    push_x, push_y = push_x[1], push_x[2]
  end
  local centred = x == nil and y == nil
  push_x, push_y = validators.vector.parse(push_x, push_y)
  if not centred then x, y = validators.vector.parse(x, y) end
  if not (push_x and (centred or x)) then validators.reject(validators.call_name(self, method), PUSH, nil, ...) end
  if centred then return body, push_x, push_y, 0 end
  local lever_x, lever_y = mass.lever(motion.current(body), x, y)
  return body, push_x, push_y, lever_x * push_y - lever_y * push_x
end

forces.force = motion.pusher(function(self, ...)
  local body, fx, fy, torque = parse(self, "ApplyForce", ...)
  if body then motion.push(body, fx, fy, torque) end
  return self
end)

function forces.torque(self, torque)
  local body = records.writable(ENTITY, self, "ApplyTorque")
  if not body then return self end
  motion.push(body, 0, 0, validators.number.parse(torque)
    or validators.reject(validators.call_name(self, "ApplyTorque"), validators.number, nil, torque))
  return self
end

function forces.impulse(self, ...)
  local body, ix, iy, turn = parse(self, "ApplyImpulse", ...)
  if not body or body.body_type ~= "dynamic" then return self end
  local weight, moment = mass.of(motion.current(body))
  motion.set(body, "vx", body.vx + ix / weight)
  motion.set(body, "vy", body.vy + iy / weight)
  if mass.can_turn(body) then motion.set(body, "spin", body.spin + turn / moment) end
  return self
end

return forces
