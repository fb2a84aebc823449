-- A map's objects, as scripts read them and as the entities that they become.
local anchors = require "physics.anchors"
local changes = require "entities.changes"
local class = require "scripting.class"
local classes = require "scripting.classes"
local deep = require "scripting.deep"
local documents = require "tilemap.documents"
local environment = require "scripting.environment"
local fault = require "core.fault"
local hooks = require "entities.hooks"
local motion = require "entities.motion"
local ordered = require "core.ordered"
local property = require "entities.property"
local props = require "entities.props"
local provenance = require "scripting.provenance"
local records = require "entities.records"
local sources = require "core.sources"
local sprites = require "render.sprites"
local state = require "core.state"
local tables = require "core.tables"
local typos = require "entities.typos"
local validators = require "scripting.validators"

local objects = {}

local NONE = {}

-- `map_entities` has what was made of each object, by its key, also once that has been removed.
-- `objects_version` is that of the map which they were last made to agree with.
records.declare(records.ENTITY, { kept = "map_entities objects_version", derived = "_edition" })

--- An object of a map.
---@class MapObject
---@field id integer|string  Tiled's id, or LDtk's iid
---@field name string?
---@field class string?
---@field layer string       its layer's name
---@field shape "rectangle"|"ellipse"|"point"|"polygon"|"polyline"|"text"
---@field x number           its centre, in the world
---@field y number
---@field width number
---@field height number
---@field angle number       radians, counter-clockwise
---@field points number[][]? a polygon's or a polyline's, from its centre and turning with it
---@field tile integer?      a tile object's tile
---@field text string?
---@field properties table<string, any>

--- A name for an object that no other level's has.
function objects.key(map, id)
  return ("object %s of %s %s"):format(id, map.file, map.level)
end

--- Iterates over a map's objects in the file's order, giving each one's key, the object and its layer.
function objects.each(map)
  local layer_at, at = 1, 0
  return function()
    while map.layers[layer_at] do
      local layer = map.layers[layer_at]
      local object = (layer.objects or NONE)[at + 1]
      at = object and at + 1 or 0
      if object then return objects.key(map, object.id), object, layer end
      layer_at = layer_at + 1
    end
  end
end

--- The class to make an object as: a project's, or one of the built-in shapes.
function objects.class_of(object)
  local owner = object.class and classes.by_name[object.class]
  local is_offered = owner and (classes.file_of(owner) or object.class:find("^Physics_"))
  return is_offered and class.descends(owner, environment.built_in.Entity) and owner or nil
end

local function count_classed(map)
  local count = 0
  for _, object in objects.each(map) do count = count + (objects.class_of(object) and 1 or 0) end
  return count
end

--- A table that is another one once a Tilemap has another map, or other objects of it have classes.
function objects.edition(record, is_in_doubt)
  local map, edition = documents.of(record), record._edition
  if not (edition and edition.map == map) or is_in_doubt and edition.classed ~= count_classed(map) then
    record._edition = { map = map, classed = count_classed(map) }
  end
  return record._edition
end

function objects.describe(record, object, layer)
  local scale = record.scale
  local x, y = anchors.to_world(motion.current(record), { object.x * scale, object.y * scale })
  return {
    id = object.id, name = object.name, class = object.class, layer = layer.names[#layer.names], shape = object.shape,
    x = x, y = y, width = object.width * scale, height = object.height * scale, angle = object.angle + record.angle,
    points = object.points and tables.map(object.points, function(at) return { at[1] * scale, at[2] * scale } end),
    tile = object.tile and documents.split(object.tile), text = object.text, properties = deep.copy(object.properties),
  }
end

--- The layer that one of a map's layers is drawn in.
function objects.depth(record, layer)
  return record.layer + (validators.number.parse(layer.properties.layer) or 0)
end

--- The props of an object's entity. Its properties win.
function objects.props(record, object, layer, owner)
  local described, specs = objects.describe(record, object, layer), property.all(owner)
  local width, height, depth = described.width, described.height, objects.depth(record, layer)
  local given = tables.copy(described.properties, {
    name = described.name, x = described.x, y = described.y, angle = described.angle ~= 0 and described.angle or nil,
    width = width > 0 and width or nil, height = height > 0 and height or nil, points = described.points,
    radius = specs.radius and width > 0 and width / 2 or nil, loop = specs.loop and object.shape == "polygon" or nil,
    world = record.world ~= 1 and record.world or nil, layer = depth ~= 0 and depth or nil,
  })
  given.id = nil -- an entity's own is the engine's to give
  return given
end

--- What is wrong with the first object whose entity would refuse a prop, or nil.
function objects.problem(record, map)
  for _, object, layer in objects.each(map) do
    local owner = objects.class_of(object)
    local specs = owner and property.all(owner)
    for key, value in ordered.pairs(owner and objects.props(record, object, layer, owner) or NONE) do
      local spec = specs[key]
      local is_engines = spec and not sources.script(debug.getinfo(owner[spec.setter], "S").source)
      local check = is_engines and spec.check or (key == "x" or key == "y") and validators.number
      if check and check.parse(value) == nil then
        return ("The %s of object %s, a %s, needs %s, and is %s. Change it in the map editor."):format(key, object.id,
          owner.name, check.needs, fault.show(value))
      end
    end
  end
end

--- The sprite of an object's tile, or nil.
function objects.sprite(map, object)
  local tile = object.tile and map.tiles[documents.split(object.tile)]
  if not (object.visible and (tile or object.picture)) then return nil end
  local crop = object.crop
    or { tile.left, tile.top, tile.width, tile.height, table.unpack(tile.tileset.transparent or NONE) }
  return sprites.find("Tilemap", ("%s#%s"):format(object.picture or tile.picture, table.concat(crop, ",")))
end

--- Shows an object's tile on its entity, unless that has a look of its own. `former` is the tile's sprite that it had.
function objects.dress(entity, map, object, former)
  local is_bare = (entity.sprite or nil) == former and entity.object.Draw == hooks.nothing
  local sprite = is_bare and objects.sprite(map, object)
  if not sprite then return end
  entity.sprite, entity.flip_x = sprite, object.tile and select(2, documents.split(object.tile)) or nil
  local width = not entity.shapes and validators.size.parse(entity.given.width)
  local scale = width and validators.size.parse(width / sprite:getWidth())
  if scale and (former or not rawget(entity, "scale")) then entity.scale = scale end
  changes.reshaped(entity)
end

-- A script that reads the objects itself may have its own use for any class.
local function warn_of_typo(map, object)
  local meant = not sources.uses("GetObjects", "in the project") and typos.name(object.class, classes.by_name)
  if not (meant and objects.class_of { class = meant }) then return end
  fault.warn(map.file .. ":" .. object.class, "nothing is made of object %s of %s: its class %s looks like a typo "
    .. "for %s. Correct it in the map editor.", object.id, map.file, fault.show(object.class), meant)
end

--- Makes an entity of each object that has a class and has had none, and then spawns them. Gives their records.
--- A reload of the scene knows each by its object, wherever that is in the file.
function objects.spawn(record)
  local made, keys, birth = {}, {}, provenance.birth_of(record)
  local map, unknown, wanted = documents.of(record), {}, {}
  for key, object, layer in objects.each(map) do
    local owner = objects.class_of(object)
    if object.class and not (owner or unknown[object.class]) then
      unknown[object.class] = true
      warn_of_typo(map, object)
    end
    if owner and not (record.map_entities or NONE)[key] then
      keys[#keys + 1], wanted[key] = key, { object, layer, owner }
    end
  end
  provenance.forget_parts(birth, keys)
  for index, key in ipairs(keys) do
    local _ <close> = provenance.attribute(birth, key)
    local object, layer, owner = table.unpack(wanted[key])
    local entity = owner:new(objects.props(record, object, layer, owner))
    tables.within(record, "map_entities")[key], made[index] = entity, state.records[entity]
    objects.dress(made[index], map, object)
  end
  for index, each in ipairs(made) do
    local _ <close> = provenance.attribute(birth, keys[index])
    if not (each.spawned or each.removed_at) then each.object:Spawn() end
  end
  return made
end

--- Removes the entities of objects, but for those whose keys are in the set `spared`. Gives their records.
function objects.remove(record, spared)
  local found = {}
  for key, entity in next, record.map_entities or NONE do
    if not (spared and spared[key]) then
      found[state.records[entity]] = true
      record.map_entities[key] = record.removed_at and entity or nil -- the editor may undo a map's removal
    end
  end
  local living = records.living(ordered.records(found))
  for _, each in ipairs(living) do each.object:Remove() end
  return living
end

--- Gives an entity the props that differ between two sets of them, and says which those are.
function objects.edit(entity, before, after)
  local specs, defaults, changed = property.all(entity.class), props.defaults(entity.class), {}
  if before.x ~= after.x or before.y ~= after.y then
    changed[1] = "position"
    props.apply(entity, { x = after.x, y = after.y })
    tables.copy({ x = after.x, y = after.y }, entity.given)
  end
  for _, key in ipairs(deep.keys(before, after)) do
    if key ~= "x" and key ~= "y" and not deep.equal(before[key], after[key]) then
      local value = after[key]
      if value == nil then value = key == "angle" and 0 or deep.copy(defaults[key]) end
      if value ~= nil then
        props.apply(entity, { [key] = value })
      elseif specs[key] then
        specs[key].set(entity, nil)
      else
        rawset(entity.object, key, nil)
      end
      entity.given[key], changed[#changed + 1] = after[key], key
    end
  end
  return changed
end

return objects
