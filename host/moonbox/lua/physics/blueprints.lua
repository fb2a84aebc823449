-- A body and its shapes, packed for the host to build.
local geometry = require "physics.geometry"
local groups = require "physics.groups"
local hearing = require "entities.hearing"
local layouts = require "core.layouts"
local mass = require "physics.mass"
local packing = require "core.packing"

local blueprints = {}

function blueprints.body(body)
  local weight, moment, centre_x, centre_y = mass.of(body)
  local body_type = body.remote and body.body_type == "dynamic" and "kinematic" or body.body_type
  return layouts.Body.pack {
    world = body.world, type = layouts.BodyType[body_type:upper()], mass = weight,
    moment = mass.can_turn(body) and moment or math.huge, centre_x = centre_x, centre_y = centre_y,
    gravity_scale = body.gravity_scale, drag = body.drag, angular_drag = body.angular_drag,
    follows = body.follow_vector, bullet = body.bullet, hears = body._hears,
    stays = (body._hears or 0) & hearing.STAYS ~= 0,
  }
end

function blueprints.shapes(body)
  local parts = {}
  local category, mask = groups.filter(body)
  for index, shape in ipairs(body.shapes) do
    for _, outline in ipairs(geometry.outlines(shape)) do
      parts[#parts + 1] = layouts.Part.pack {
        corners = #outline // 2, radius = outline.radius + body.margin, owner = index,
        friction = shape.friction or body.friction, restitution = shape.restitution or body.restitution,
        sensor = body.sensor, one_way = body.one_way, category = category, mask = mask,
      } .. packing.pack(outline)
    end
  end
  return table.concat(parts)
end

return blueprints
