-- Shapes as scripts hold them: a class for each kind, with its settings.
local changes = require "entities.changes"
local class = require "scripting.class"
local geometry = require "physics.geometry"
local points = require "physics.points"
local property = require "entities.property"
local records = require "entities.records"
local validators = require "scripting.validators"

local SHAPE = records.family("a shape", "shape", { kept = "kind is_laid_out", derived = "_cut_from _parts" })
records.declare(records.ENTITY, { kept = "shapes own_shape", derived = "_inertia _has_body" })

local function reshaped(shape)
  changes.reshaped(shape.owner)
end

local function point(key, doc)
  SHAPE.__index[key .. "_x"], SHAPE.__index[key .. "_y"] = 0.0, 0.0
  return property.pair(key, 0.0, { doc = doc, changed = reshaped })
end

local function remove(shape)
  if shape.removed_at then return end
  shape.removed_at = records.this_tick()
  for index, other in ipairs(shape.owner.shapes) do
    if other == shape then table.remove(shape.owner.shapes, index) end
  end
  reshaped(shape)
end

--- A part of a body's outline.
---@class Shape
local Shape = class.define("Shape")
local declare = property.of(Shape, SHAPE)

declare("offset", point("offset", "Where the shape is, from its entity's position and turning with it."))
for _, key in ipairs { "density", "friction", "restitution" } do
  declare(key, {
    check = validators.amount, doc = "The body's, unless set.", changed = reshaped,
    get = function(shape) return shape[key] or shape.owner[key] end,
  })
end

--- The body that it is on.
---@return Body
function Shape:GetEntity()
  return records.of(SHAPE, self, "GetEntity").owner.object
end

--- True until it or its body is removed.
---@return boolean
function Shape:IsValid()
  return not records.of(SHAPE, self, "IsValid").removed_at
end

--- Takes the shape off its body. Removing again does nothing.
function Shape:Remove()
  validators.not_drawing("Shape:Remove")
  remove(records.of(SHAPE, self, "Remove"))
end

function Shape:__tostring()
  return ("%s of %s"):format(self.class.name, tostring(self:GetEntity()))
end

local CLASSES = {
  --- A rectangle.
  box = class.define("BoxShape", Shape),
  --- A disc.
  circle = class.define("CircleShape", Shape),
  --- A polygon, convex or concave.
  polygon = class.define("PolygonShape", Shape),
  --- A line with round ends.
  segment = class.define("SegmentShape", Shape),
  --- A line through several points, with smooth joins.
  chain = class.define("ChainShape", Shape),
}

local function angle()
  return { check = validators.number, doc = "From its entity's angle.", default = 0, changed = reshaped }
end

local function thickness(doc)
  return { check = validators.amount, doc = doc, get = geometry.thickness, changed = reshaped }
end

local function size(key, doc)
  return { check = validators.size, doc = doc, get = geometry[key], changed = reshaped }
end

declare = property.of(CLASSES.box, SHAPE)
declare("width", size("width", "Unset, it is the sprite's width × scale, else 32."))
declare("height", size("height", "Unset, it is the sprite's height × scale, else 32."))
declare("angle", angle())

declare = property.of(CLASSES.circle, SHAPE)
declare("radius", size("radius", "Unset, it is half the sprite's width × scale, else 16."))

declare = property.of(CLASSES.polygon, SHAPE)
declare("points", {
  check = points.POLYGON, changed = reshaped, doc = "Convex or concave, in either winding. A 32×32 square unless set.",
  get = function(shape) return points.paired(geometry.corners(shape)) end,
})
declare("angle", angle())

declare = property.of(CLASSES.segment, SHAPE)
declare("from", point("from", "One end."))
declare("to", point("to", "The other end."))
declare("radius", thickness("Half its thickness; 1 unless set."))

declare = property.of(CLASSES.chain, SHAPE)
declare("points", {
  check = points.CHAIN, changed = reshaped, doc = "What the line goes through.",
  get = function(shape) return points.paired(shape.points or {}) end,
})
declare("loop", { check = validators.flag, changed = reshaped, doc = "Joins the last point to the first." })
declare("radius", thickness("Half its thickness; 0 unless set."))

return { SHAPE = SHAPE, by_kind = CLASSES, remove = remove }
