-- A body and its shapes, packed for the host to build.
local geometry = require "physics.geometry"
local groups = require "physics.groups"
local hearing = require "entities.hearing"
local layouts = require "core.layouts"
local mass = require "physics.mass"
local packing = require "core.packing"

local blueprints = {}

local NONE = {}
local TYPES = {}
for name, code in next, layouts.BodyType do TYPES[name:lower()] = code end

-- Filled anew for each row: making them for each body would slow a spawn.
local def, part = { centre = {} }, {}

local function add_parts(rows, body, index, outlines)
  local shape, fluid = body.shapes[index] or NONE, body._fluid
  part.owner, part.sensor = index, body.sensor or false
  part.friction, part.restitution = shape.friction or body.friction, shape.restitution or body.restitution
  part.surface_speed, part.fluid_density = body.surface_speed, fluid and mass.per_area(fluid.density)
  part.fluid_drag, part.flow = fluid and fluid.drag, fluid and { fluid.flow_x, fluid.flow_y }
  part.category, part.mask = groups.filter(body)
  for at = 1, #outlines do
    local outline = outlines[at]
    part.corners, part.radius = #outline // 2, outline.radius + body.margin
    part.one_way = body.one_way or outline.one_way
    rows[#rows + 1] = layouts.PartDef.pack(part)
    rows[#rows + 1] = packing.pack(outline)
  end
end

--- Adds a body's BodyDef and then its parts to a list of strings.
function blueprints.add(rows, body)
  local outlines, hears = {}, body._hears or 0
  def.parts = 0
  for index = 1, #body.shapes do
    outlines[index] = geometry.outlines(body.shapes[index])
    def.parts = def.parts + #outlines[index]
  end
  def.world, def.type = body.world, TYPES[body.remote and body.body_type == "dynamic" and "kinematic" or body.body_type]
  def.mass, def.moment, def.centre[1], def.centre[2] = mass.of(body, outlines)
  if not mass.can_turn(body) then def.moment = math.huge end
  def.gravity_scale, def.drag, def.angular_drag = body.gravity_scale, body.drag, body.angular_drag
  def.follows, def.bullet = body.follow_vector or false, body.bullet or false
  def.hears, def.stays = hears ~= 0, hears & hearing.STAYS ~= 0
  rows[#rows + 1] = layouts.BodyDef.pack(def)
  for index = 1, #outlines do add_parts(rows, body, index, outlines[index]) end
end

--- Adds one numbered section of a body: outlines that are no shape's, each of which may be `one_way`.
function blueprints.add_section(rows, body, number, outlines)
  rows[#rows + 1] = layouts.Placement.pack { slot = body._slot, section = number }
  rows[#rows + 1] = layouts.BodyDef.pack { world = body.world, parts = #outlines }
  add_parts(rows, body, 0, outlines)
end

return blueprints
