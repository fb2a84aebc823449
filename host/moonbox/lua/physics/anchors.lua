-- Where a joint holds its two bodies. Scripts give world points and directions, which wait in the joint's `given`
-- until it is on an entity. They are then fixed to the bodies: `anchor` to the entity, the other two to `other`.
local motion = require "entities.motion"
local state = require "core.state"

local anchors = {}

local WORLD = { x = 0.0, y = 0.0, angle = 0.0 }
local NONE = {}

--- The record of a joint's other entity; nil for the world.
function anchors.other(joint)
  return joint.other and state.records[joint.other] or nil
end

--- The records or the world that a joint holds, with their poses up to date.
function anchors.frames(joint)
  local other = anchors.other(joint)
  return motion.current(joint.owner), other and motion.current(other) or WORLD
end

local function turned(x, y, angle)
  local cos, sin = math.cos(angle), math.sin(angle)
  return x * cos - y * sin, x * sin + y * cos
end

--- `frame` has an x, a y and an angle.
function anchors.to_world(frame, point)
  local x, y = turned(point[1], point[2], frame.angle)
  return frame.x + x, frame.y + y
end

function anchors.to_local(frame, point)
  return { turned(point[1] - frame.x, point[2] - frame.y, -frame.angle) }
end

--- The world's view of "anchor", "other_anchor" or "axis" now; before the joint is on an entity, what was given.
function anchors.get(joint, key)
  if not joint.owner then return table.unpack((joint.given or NONE)[key] or NONE) end
  local own, other = anchors.frames(joint)
  if key == "axis" then return turned(joint.axis[1], joint.axis[2], other.angle) end
  return anchors.to_world(key == "anchor" and own or other, joint[key])
end

local function distance_to(wheel, frame, anchor)
  local x, y = anchors.to_world(frame, anchor)
  return math.sqrt((x - wheel[1]) ^ 2 + (y - wheel[2]) ^ 2)
end

--- Makes the bodies' present angles the ones that the joint keeps, and a pulley's rope taut.
function anchors.rest(joint)
  local own, other = anchors.frames(joint)
  joint.rest_angle = own.angle - (joint.ratio or 1) * other.angle
  if not joint.wheel then return end
  joint.span = distance_to(joint.wheel, own, joint.anchor)
    + (joint.ratio or 1) * distance_to(joint.other_wheel, other, joint.other_anchor)
end

--- Fixes some world points to the bodies, as they stand. `form` is the kind of joint; see joints.define.
function anchors.fix(joint, form, given)
  local own, other = anchors.frames(joint)
  local anchor = given.anchor or not form.spans and given.other_anchor or { own.x, own.y }
  local other_anchor = given.other_anchor or form.spans and other ~= WORLD and { other.x, other.y } or anchor
  local axis = given.axis or form.axis or { 1.0, 0.0 }
  joint.anchor, joint.other_anchor = anchors.to_local(own, anchor), anchors.to_local(other, other_anchor)
  joint.axis = { turned(axis[1], axis[2], -other.angle) }
  joint.span = math.sqrt((anchor[1] - other_anchor[1]) ^ 2 + (anchor[2] - other_anchor[2]) ^ 2)
  anchors.rest(joint)
end

--- Moves one of the three. Where a joint has one point, its `anchor` moves it on both bodies.
function anchors.set(joint, form, key, x, y)
  if not joint.owner then
    joint.given = joint.given or {}
    joint.given[key] = x and { x, y }
    return
  end
  local own, other = anchors.frames(joint)
  if key == "axis" then
    local axis = x and { x, y } or form.axis
    joint.axis = { turned(axis[1], axis[2], -other.angle) }
    return
  end
  local frame = key == "anchor" and own or other
  local point = { x or frame.x, y or frame.y }
  joint[key] = anchors.to_local(frame, point)
  if key == "anchor" and not form.spans then joint.other_anchor = anchors.to_local(other, point) end
end

return anchors
