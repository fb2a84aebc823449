-- Puts shapes on bodies.
local changes = require "entities.changes"
local class = require "scripting.class"
local fault = require "core.fault"
local lifecycle = require "entities.lifecycle"
local property = require "entities.property"
local records = require "entities.records"
local shape_classes = require "physics.shape_classes"
local spelling = require "core.spelling"
local validators = require "scripting.validators"

local shapes = {}

local SHAPE, CLASSES = shape_classes.SHAPE, shape_classes.by_kind
shapes.SHAPE, shapes.remove = SHAPE, shape_classes.remove

local SHAPE_KIND = validators.choice("box", "circle", "polygon", "segment", "chain")
local NEEDED = { polygon = { "points" }, segment = { "from", "to" }, chain = { "points" } }

local function new(body, kind)
  local object = setmetatable({}, CLASSES[kind].__instanceDict)
  return records.new(SHAPE, object, {
    kind = kind, owner = body, class = CLASSES[kind], object = object, removed_at = body.removed_at,
  })
end

local function attach(shape)
  table.insert(shape.owner.shapes, shape)
  changes.reshaped(shape.owner)
  return shape
end

local function configured(body, kind, options, call)
  local shape = new(body, kind)
  property.configure(CLASSES[kind], shape, options, call)
  for _, key in ipairs(NEEDED[kind] or {}) do
    if options[key] == nil then
      validators.need(("%s's %s"):format(call, key), property.all(CLASSES[kind])[key].check)
    end
  end
  return shape
end

--- Gives a body a new shape, with no settings of its own.
function shapes.add(body, kind)
  return attach(new(body, kind))
end

--- Body's AddBox and its like: `options` are a script's settings for the shape.
function shapes.add_to(entity, method, kind, options)
  local alive = records.writable(records.ENTITY, entity, method)
  local shape = configured(records.of(records.ENTITY, entity, method), kind, options,
    validators.call_name(entity, method))
  return (alive and attach(shape) or shape).object
end

--- One shape of a layout. It has one of these keys.
---@class ShapeChoice
---@field box? BoxShape.Props
---@field circle? CircleShape.Props
---@field polygon? PolygonShape.Props
---@field segment? SegmentShape.Props
---@field chain? ChainShape.Props

shapes.LAYOUT = {
  needs = "a list such as { { box = { width = 40 } }, { circle = { radius = 8 } } }",
  type = { takes = "ShapeChoice[]", gives = "Shape[]" },
  parse = function(layout)
    if type(layout) ~= "table" or next(layout) ~= nil and layout[1] == nil then return nil end
    for _, item in ipairs(layout) do
      if type(item) ~= "table" or next(item) == nil or next(item, (next(item))) ~= nil then return nil end
    end
    return layout
  end,
}

--- Replaces the shapes of a body's last layout, and leaves its others.
function shapes.lay_out(body, layout)
  local call, made = validators.call_name(body.object, "SetShapes"), {}
  for index, item in ipairs(layout or made) do
    local kind, options = next(item)
    local place = ("%s's shape %d"):format(call, index)
    made[index] = configured(body, validators.need(place, SHAPE_KIND, kind), options, place)
    made[index].is_laid_out = true
  end
  for _, shape in ipairs(body.shapes) do
    if shape.is_laid_out then shape.removed_at = records.this_tick() else made[#made + 1] = shape end
  end
  body.shapes = made
  changes.reshaped(body)
end

--- Makes `self.shape` the first shape of a class's entities, until a script assigns its own.
function shapes.declare_field(owner)
  class.accessor(owner, "shape", function(entity)
    local first = records.of(records.ENTITY, entity, "shape").shapes[1]
    return first and first.object
  end, function(entity, shape) rawset(entity, "shape", shape) end)
end

--- Starts each entity of a class with one shape, and makes some of that shape's settings the entity's own.
function shapes.build_in(owner, kind, keys)
  local call = owner.name .. ":HasShape"
  local specs = property.all(CLASSES[validators.need(call, SHAPE_KIND, kind)])
  local declare_on_owner = property.of(owner, records.ENTITY)
  for _, key in ipairs(keys or {}) do
    local spec = specs[key] or fault.raise("%s: a %s has no setting %s.%s", call, kind, fault.show(key),
      spelling.suggest(key, specs))
    declare_on_owner(key, {
      check = spec.check,
      doc = spec.doc,
      get = function(body) return spec.get(body.own_shape) end,
      set = function(body, ...) spec.set(body.own_shape, ...) end,
      field = function(body) return (body.own_shape[key] or body.spawned) and spec.get(body.own_shape) or nil end,
    })
  end
  class.parts[owner].engine.shape = { kind = kind, keys = keys and table.move(keys, 1, #keys, 1, {}) }
  lifecycle.equip(owner, function(body) body.own_shape = shapes.add(body, kind) end)
end

return shapes
