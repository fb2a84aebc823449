-- A body as the host builds it: the numbers of physics/specs.py's BodySpec and ShapeSpec.
local geometry = require "physics.geometry"
local groups = require "physics.groups"
local hearing = require "entities.hearing"
local mass = require "physics.mass"
local packing = require "core.packing"

local blueprints = {}

local TYPES = { dynamic = 0, kinematic = 1, static = 2 }

local function bit(flag)
  return flag and 1 or 0
end

function blueprints.body(body)
  local weight, moment, centre_x, centre_y = mass.of(body)
  local body_type = body.remote and body.body_type == "dynamic" and "kinematic" or body.body_type
  return string.pack("ddddddddddddd", body.world, TYPES[body_type], weight,
    mass.can_turn(body) and moment or math.huge, centre_x, centre_y, body.gravity_scale, body.drag, body.angular_drag,
    bit(body.follow_vector), bit(body.bullet), bit(body._hears), bit((body._hears or 0) & hearing.STAYS ~= 0))
end

function blueprints.shapes(body)
  local parts = {}
  local category, mask = groups.filter(body)
  for index, shape in ipairs(body.shapes) do
    local friction, restitution = shape.friction or body.friction, shape.restitution or body.restitution
    for _, outline in ipairs(geometry.outlines(shape)) do
      parts[#parts + 1] = string.pack("ddddddddd", #outline, outline.radius + body.margin, index, friction, restitution,
        bit(body.sensor), bit(body.one_way), category, mask) .. packing.pack(outline)
    end
  end
  return table.concat(parts)
end

return blueprints
