-- An entity as it crosses: named parts, each sent when it changes. They are "set:KEY" for a setting, "field:KEY" for
-- a shared field, "effect:SLOT" for an emitter or a trail, "tiles:KEY" for a chunk that SetTile has changed, "shapes",
-- "tags", "props" and "voided": the shared fields that are nil. The motion is not one.
local cells = require "tilemap.cells"
local changes = require "entities.changes"
local class = require "scripting.class"
local effects = require "net.effects"
local environment = require "scripting.environment"
local fault = require "core.fault"
local fields = require "net.shared_fields"
local ordered = require "core.ordered"
local property = require "entities.property"
local shape_classes = require "physics.shape_classes"
local shapes = require "physics.shapes"
local sprites = require "render.sprites"
local tables = require "core.tables"
local validators = require "scripting.validators"
local values = require "net.values"

local parts = {}

local NONE = {}
local NOT_SENT = { pos = true, angle = true, velocity = true, angular_velocity = true, shapes = true }

-- A plain Entity may have been given a body. The settings that stand for its own shape's cross with the shapes.
local function settings_of(record)
  local specs, shape_specs = {}, record.own_shape and class.parts[record.own_shape.class].settings or NONE
  for _, owner in ipairs { environment.built_in.Body, record.class } do
    for key, spec in next, property.with_setters(owner) do
      if not (NOT_SENT[key] or shape_specs[key]) then specs[key] = spec end
    end
  end
  return specs
end

-- As the setter takes it; nil unless it has been set.
local function setting(record, key)
  local value = rawget(record, key)
  if key == "sprite" and value then return sprites.path(value) end
  if rawget(record, key .. "_x") then return { record[key .. "_x"], record[key .. "_y"] } end
  return value
end

local function describe_shapes(record)
  return tables.map(record.shapes, function(shape)
    local described = { kind = shape.kind }
    for key in next, property.with_setters(shape.class) do described[key] = setting(shape, key) end
    return described
  end)
end

local function sendable_props(record)
  return record.given and tables.filter(record.given, function(key, value)
    return key ~= "id" and type(key) ~= "table" and values.write { [key] = value }
  end)
end

--- JSON texts, by the part's name.
function parts.describe(record)
  local described = {
    shapes = record.shapes and describe_shapes(record), props = sendable_props(record),
    tags = record.tags and next(record.tags) and ordered.keys(record.tags),
    voided = record.voided_fields and ordered.keys(record.voided_fields),
  }
  for key in next, settings_of(record) do described["set:" .. key] = setting(record, key) end
  for key, value in next, record.shared_fields or NONE do described["field:" .. key] = value end
  for _, each in ipairs(record.components or NONE) do described["effect:" .. each.index] = effects.describe(each) end
  for key, chunk in next, record.painted or NONE do described["tiles:" .. key] = chunk end
  for name, value in next, described do described[name] = values.write(value) end
  return described
end

local function set(record, spec, value)
  if value == nil then return spec.set(record, nil) end
  spec.set(record, validators.need(validators.call_name(record.object, spec.setter), spec.check, value))
end

local APPLY = {}

function APPLY.set(record, value, key)
  local spec = settings_of(record)[key]
  if spec and (value ~= nil or setting(record, key) ~= nil) then set(record, spec, value) end
end

function APPLY.field(record, value, key)
  fields.put("SetShared", record, key, value)
end

function APPLY.effect(record, described, slot)
  effects.apply(record, described, math.tointeger(slot))
end

function APPLY.props(record, given)
  for key, value in next, given or NONE do
    local is_shared = (record.shared_fields or NONE)[key] ~= nil or (record.voided_fields or NONE)[key]
    if fields.is_free(record, key) and not is_shared then rawset(record.object, key, value) end
  end
end

function APPLY.tiles(record, chunk, key)
  if chunk ~= nil and not cells.is_chunk(chunk) then fault.raise("it is no chunk of tiles.") end
  tables.within(record, "painted")[key] = chunk
  changes.changed(record)
end

function APPLY.voided(record, keys)
  for _, key in ipairs(keys or NONE) do fields.put("SetShared", record, key, nil) end
end

function APPLY.tags(record, tags)
  record.tags = {}
  for _, tag in ipairs(tags or NONE) do record.tags[validators.need("AddTag", validators.text, tag)] = true end
end

-- The shapes that it has are kept as far as their kinds agree, so that `self.shape` stays what it was.
function APPLY.shapes(record, list)
  if not (list or record.shapes) then return end
  list, record.shapes = list or NONE, record.shapes or {}
  for index, wanted in ipairs(list) do
    local owner = shape_classes.by_kind[wanted.kind] or fault.raise("there is no shape %s.", fault.show(wanted.kind))
    while record.shapes[index] and record.shapes[index].kind ~= wanted.kind do shapes.remove(record.shapes[index]) end
    local shape = record.shapes[index] or shapes.add(record, wanted.kind)
    for key, spec in ordered.pairs(property.with_setters(owner)) do set(shape, spec, wanted[key]) end
  end
  while record.shapes[#list + 1] do shapes.remove(record.shapes[#list + 1]) end
  changes.reshaped(record)
end

--- Makes one part of a record as the server has it; nil unsets it. A value that a setter refuses raises its error.
function parts.apply(record, name, parsed)
  local kind, key = name:match("^(%a+):?(.*)$")
  local apply = APPLY[kind] or fault.raise("an entity has no such part.")
  apply(record, values.read(parsed), key)
end

--- The names of the parts to apply to a new record: those described, and those that its `initialize` may have set.
function parts.names(record, described)
  local names = { shapes = true, tags = true }
  for key in next, settings_of(record) do names["set:" .. key] = setting(record, key) ~= nil or nil end
  for key in next, record.shared_fields or NONE do names["field:" .. key] = true end
  for _, each in ipairs(record.components or NONE) do names["effect:" .. each.index] = true end
  for name in next, described do names[name] = true end
  return names
end

return parts
