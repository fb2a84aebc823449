-- A body and its shapes, packed for the host to build.
local geometry = require "physics.geometry"
local groups = require "physics.groups"
local hearing = require "entities.hearing"
local layouts = require "core.layouts"
local mass = require "physics.mass"
local packing = require "core.packing"

local blueprints = {}

local function parts_of(body)
  local parts = {}
  local category, mask = groups.filter(body)
  for index, shape in ipairs(body.shapes) do
    for _, outline in ipairs(geometry.outlines(shape)) do
      parts[#parts + 1] = layouts.PartDef.pack {
        corners = #outline // 2, radius = outline.radius + body.margin, owner = index,
        friction = shape.friction or body.friction, restitution = shape.restitution or body.restitution,
        sensor = body.sensor, one_way = body.one_way, category = category, mask = mask,
      } .. packing.pack(outline)
    end
  end
  return parts
end

function blueprints.of(body)
  local parts, weight, moment, centre_x, centre_y = parts_of(body), mass.of(body)
  local body_type = body.remote and body.body_type == "dynamic" and "kinematic" or body.body_type
  return layouts.BodyDef.pack {
    world = body.world, type = layouts.BodyType[body_type:upper()], mass = weight,
    moment = mass.can_turn(body) and moment or math.huge, centre = { centre_x, centre_y },
    gravity_scale = body.gravity_scale, drag = body.drag, angular_drag = body.angular_drag,
    follows = body.follow_vector, bullet = body.bullet, hears = body._hears,
    stays = (body._hears or 0) & hearing.STAYS ~= 0, parts = #parts,
  } .. table.concat(parts)
end

return blueprints
