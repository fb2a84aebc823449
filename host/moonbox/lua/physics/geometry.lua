-- The outlines of shapes, in their body's frame.
-- An outline is convex: { radius = r, x1, y1, x2, y2, ... }, counter-clockwise, grown by r. One point is a circle, and
-- two are a capsule.
local packing = require "core.packing"
local points = require "physics.points"
local state = require "core.state"
local tables = require "core.tables"

local geometry = {}

local UNSET_SIDE = 32 -- pixels
local UNSET_CORNERS = { -16.0, -16.0, 16.0, -16.0, 16.0, 16.0, -16.0, 16.0 }
local THINNEST = 0.5 -- pixels; the radius that a line weighs as
local NONE = {}

local function side_from_sprite(shape, side)
  local owner = shape.owner
  local sprite = state.records[owner.sprite]
  return sprite and math.min(math.max(sprite[side] * owner.scale, 2e-3), 1e9) or UNSET_SIDE
end

function geometry.width(shape)
  return shape.width or side_from_sprite(shape, "width")
end

function geometry.height(shape)
  return shape.height or side_from_sprite(shape, "height")
end

function geometry.radius(shape)
  return shape.radius or side_from_sprite(shape, "width") / 2
end

function geometry.corners(polygon)
  return polygon.points or UNSET_CORNERS
end

--- The radius of a segment or a chain.
function geometry.thickness(shape)
  return shape.radius or shape.kind == "segment" and 1 or 0
end

--- An outline from a flat list of points in a shape's own frame.
function geometry.placed(shape, radius, flat)
  local outline, cos, sin = { radius = radius }, math.cos(shape.angle), math.sin(shape.angle)
  for at = 1, #flat, 2 do
    local x, y = flat[at], flat[at + 1]
    outline[at], outline[at + 1] = shape.offset_x + x * cos - y * sin, shape.offset_y + x * sin + y * cos
  end
  return outline
end

local OUTLINES = {}

function OUTLINES.box(shape)
  local x, y = shape.offset_x, shape.offset_y
  local cos, sin = math.cos(shape.angle), math.sin(shape.angle)
  local half_width, half_height = geometry.width(shape) / 2, geometry.height(shape) / 2
  local ax, ay, bx, by = half_width * cos, half_width * sin, -half_height * sin, half_height * cos
  local corners = {
    radius = 0,
    x - ax - bx, y - ay - by, x + ax - bx, y + ay - by, x + ax + bx, y + ay + by, x - ax + bx, y - ay + by,
  }
  return { corners }
end

function OUTLINES.circle(shape)
  return { { radius = geometry.radius(shape), shape.offset_x, shape.offset_y } }
end

function OUTLINES.polygon(shape)
  local corners = geometry.corners(shape)
  local key = packing.pack(corners)
  if shape._cut_from ~= key then shape._cut_from, shape._parts = key, points.convex_parts(corners) or NONE end
  return tables.map(shape._parts, function(part) return geometry.placed(shape, 0, part) end)
end

local function line(shape, x1, y1, x2, y2)
  local is_point = math.abs(x2 - x1) + math.abs(y2 - y1) < 1e-6
  return geometry.placed(shape, geometry.thickness(shape), is_point and { x1, y1 } or { x1, y1, x2, y2 })
end

function OUTLINES.segment(shape)
  return { line(shape, shape.from_x, shape.from_y, shape.to_x, shape.to_y) }
end

function OUTLINES.chain(shape)
  local flat, outlines = shape.points or NONE, {}
  for at = 1, shape.loop and #flat > 4 and #flat or #flat - 2, 2 do
    local after = (at + 1) % #flat + 1
    local link = line(shape, flat[at], flat[at + 1], flat[after], flat[after + 1])
    if #link > 2 then outlines[#outlines + 1] = link end
  end
  return outlines
end

--- The convex outlines that make up a shape.
function geometry.outlines(shape)
  return OUTLINES[shape.kind](shape)
end

--- Left, bottom, right and top of a list of shapes.
function geometry.bounds(shapes)
  local left, bottom, right, top = math.huge, math.huge, -math.huge, -math.huge
  for _, shape in ipairs(shapes) do
    for _, outline in ipairs(geometry.outlines(shape)) do
      for at = 1, #outline, 2 do
        local x, y, radius = outline[at], outline[at + 1], outline.radius
        left, right = math.min(left, x - radius), math.max(right, x + radius)
        bottom, top = math.min(bottom, y - radius), math.max(top, y + radius)
      end
    end
  end
  return left, bottom, right, top
end

-- Measured from the first corner, so that a small polygon far from the origin keeps its digits.
local function measure_polygon(outline)
  local origin_x, origin_y = outline[1], outline[2]
  local area, x, y, second = 0, 0, 0, 0
  for at = 3, #outline - 3, 2 do
    local ax, ay = outline[at] - origin_x, outline[at + 1] - origin_y
    local bx, by = outline[at + 2] - origin_x, outline[at + 3] - origin_y
    local part = (ax * by - ay * bx) / 2
    area, x, y = area + part, x + part * (ax + bx) / 3, y + part * (ay + by) / 3
    second = second + part * (ax * ax + ax * bx + bx * bx + ay * ay + ay * by + by * by) / 6
  end
  if area <= 0 then return 0, origin_x, origin_y, 0 end
  x, y = x / area, y / area
  return area, origin_x + x, origin_y + y, second / area - x * x - y * y
end

-- A rectangle, and a half disc on each end.
local function measure_capsule(outline, pixel)
  local x1, y1, x2, y2 = table.unpack(outline)
  local radius, length = math.max(outline.radius, THINNEST * pixel), math.sqrt((x2 - x1) ^ 2 + (y2 - y1) ^ 2)
  local middle, ends = 2 * radius * length, math.pi * radius ^ 2
  local second = middle * (length ^ 2 + 4 * radius ^ 2) / 12
    + ends * (radius ^ 2 / 2 + length ^ 2 / 4 + 4 * radius * length / (3 * math.pi))
  return middle + ends, (x1 + x2) / 2, (y1 + y2) / 2, second / (middle + ends)
end

--- An outline's area, its centre, and the mean square distance of its points from that centre.
function geometry.measure(outline, pixel)
  if #outline > 4 then return measure_polygon(outline) end
  if #outline == 4 then return measure_capsule(outline, pixel) end
  local square = outline.radius ^ 2
  return math.pi * square, outline[1], outline[2], square / 2
end

return geometry
