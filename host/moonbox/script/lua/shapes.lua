-- The shapes of a body, as scripts hold them.
local class = require "class"
local fault = require "fault"
local geometry = require "geometry"
local kinds = require "kinds"
local lifecycle = require "lifecycle"
local mirror = require "mirror"
local property = require "property"
local records = require "records"
local spelling = require "spelling"

local shapes = {}

local SHAPE = records.family("a shape", "shape")
shapes.SHAPE = SHAPE
SHAPE.__index.offset_x, SHAPE.__index.offset_y = 0.0, 0.0

local function reshaped(shape)
  mirror.reshaped(shape.owner)
end

local function own_or_bodys(key)
  return function(shape) return shape[key] or shape.owner[key] end
end

---@class Shape
local Shape = class.define("Shape")
local declare = property.of(Shape, SHAPE)

declare("offset", {
  kind = kinds.vector,
  doc = "Where the shape is, from its entity's position and turning with it.",
  get = function(shape) return shape.offset_x, shape.offset_y end,
  set = function(shape, x, y)
    shape.offset_x, shape.offset_y = x, y
    reshaped(shape)
  end,
})
for _, key in ipairs { "density", "friction", "restitution" } do
  declare(key, { kind = kinds.amount, doc = "The body's, unless set.", get = own_or_bodys(key), changed = reshaped })
end

---@return Body
function Shape:GetEntity()
  return records.of(SHAPE, self, "GetEntity").owner.object
end

---@return boolean
function Shape:IsValid()
  return not records.of(SHAPE, self, "IsValid").removed_at
end

--- Takes the shape off its body. Removing again does nothing.
function Shape:Remove()
  local shape = records.of(SHAPE, self, "Remove")
  if shape.removed_at then return end
  shape.removed_at = records.this_tick()
  for index, other in ipairs(shape.owner.shapes) do
    if other == shape then table.remove(shape.owner.shapes, index) end
  end
  reshaped(shape)
end

function Shape:__tostring()
  return ("%s of %s"):format(self.class.name, tostring(self:GetEntity()))
end

local CLASSES = { box = class.define("BoxShape", Shape), circle = class.define("CircleShape", Shape) }

local function size(key, doc)
  return { kind = kinds.size, doc = doc, get = geometry[key], changed = reshaped }
end

declare = property.of(CLASSES.box, SHAPE)
declare("width", size("width", "Unset, it is the sprite's width × scale, else 32."))
declare("height", size("height", "Unset, it is the sprite's height × scale, else 32."))
declare("angle", { kind = kinds.number, doc = "From its entity's angle.", default = 0, changed = reshaped })

declare = property.of(CLASSES.circle, SHAPE)
declare("radius", size("radius", "Unset, it is half the sprite's width × scale, else 16."))

local function new(body, kind)
  local object = setmetatable({}, CLASSES[kind].__instanceDict)
  return records.new(SHAPE, object, { kind = kind, owner = body, removed_at = body.removed_at })
end

local function attach(shape)
  table.insert(shape.owner.shapes, shape)
  reshaped(shape)
  return shape
end

--- Body's AddBox and its like: `options` are a script's settings for the shape.
function shapes.add_to(entity, method, kind, options)
  local alive = records.writable(records.ENTITY, entity, method)
  local shape = new(records.of(records.ENTITY, entity, method), kind)
  property.configure(CLASSES[kind], shape, options, kinds.call_name(entity, method))
  return (alive and attach(shape) or shape).object
end

function shapes.list(body)
  local objects = {}
  for index, shape in ipairs(body.shapes) do objects[index] = shape.object end
  return objects
end

--- Makes `self.shape` the first shape of a class's entities.
function shapes.declare_field(owner)
  class.accessor(owner, "shape", function(entity)
    local first = records.of(records.ENTITY, entity, "shape").shapes[1]
    return first and first.object
  end, function(entity)
    fault.raise("The shape of %s cannot be assigned. Use its setters, or AddBox.", tostring(entity))
  end)
end

local SHAPE_KIND = kinds.choice("box", "circle")

--- Starts each entity of a class with one shape, and makes some of that shape's settings the entity's own.
function shapes.build_in(owner, kind, keys)
  local call = owner.name .. ":HasShape"
  local specs = property.all(CLASSES[kinds.need(call, SHAPE_KIND, kind)])
  local declare_on_owner = property.of(owner, records.ENTITY)
  for _, key in ipairs(keys or {}) do
    local spec = specs[key] or fault.raise("%s: a %s has no setting %s.%s", call, kind, fault.show(key),
      spelling.suggest(key, specs))
    declare_on_owner(key, {
      kind = spec.kind,
      doc = spec.doc,
      get = function(body) return spec.get(body.own_shape) end,
      set = function(body, ...) spec.set(body.own_shape, ...) end,
      field = function(body) return body.own_shape[key] or body.spawned and spec.get(body.own_shape) or nil end,
    })
  end
  lifecycle.equip(owner, function(body) body.own_shape = attach(new(body, kind)) end)
end

return shapes
