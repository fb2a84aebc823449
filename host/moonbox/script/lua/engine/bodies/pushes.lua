-- Forces, torques and impulses on a body.
local kinds = require "kinds"
local mass = require "mass"
local mirror = require "mirror"
local records = require "records"
local state = require "state"

local pushes = {}

local by_object, ENTITY, LARGEST = state.records, records.ENTITY, kinds.LARGEST
local add_force, type = mirror.add_force, type

local PUSH = {
  needs = "two numbers, and then a point if it is not at the centre",
  limits = kinds.vector.limits,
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
  push_x, push_y = kinds.vector.parse(push_x, push_y)
  if not centred then x, y = kinds.vector.parse(x, y) end
  if not (push_x and (centred or x)) then kinds.reject(kinds.call_name(self, method), PUSH, nil, ...) end
  if centred then return body, push_x, push_y, 0 end
  local lever_x, lever_y = mass.lever(mirror.current(body), x, y)
  return body, push_x, push_y, lever_x * push_y - lever_y * push_x
end

function pushes.force(self, fx, fy, x, y)
  local body = by_object[self]
  -- Crowds call this for every entity in every tick, so the usual case comes first.
  if x == nil and body and body.shapes and not (body.removed_at or state.drawing) and type(fx) == "number"
    and type(fy) == "number" and fx * 1.0 * fx + fy * 1.0 * fy <= LARGEST * LARGEST then
    add_force(body, fx, fy)
    return self
  end
  local torque
  body, fx, fy, torque = parse(self, "ApplyForce", table.unpack({ fx, fy, x, y }, 1, y and 4 or x and 3 or 2))
  if body then
    add_force(body, fx, fy)
    mirror.add_torque(body, torque)
  end
  return self
end

function pushes.torque(self, torque)
  local body = records.writable(ENTITY, self, "ApplyTorque")
  if body then mirror.add_torque(body, kinds.need(kinds.call_name(self, "ApplyTorque"), kinds.number, torque)) end
  return self
end

function pushes.impulse(self, ...)
  local body, ix, iy, turn = parse(self, "ApplyImpulse", ...)
  if not body or body.body_type ~= "dynamic" then return self end
  local weight, moment = mass.of(mirror.moving(body))
  body.vx, body.vy = body.vx + ix / weight, body.vy + iy / weight
  if mass.can_turn(body) then body.spin = body.spin + turn / moment end
  return self
end

return pushes
