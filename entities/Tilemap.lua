--- A Tiled or LDtk map, as one static body. Its position is its bottom left corner, and cells count from (1, 1) there.
local anchors = require "engine.physics.anchors"
local cells = require "engine.tilemap.cells"
local changes = require "engine.entities.changes"
local deep = require "engine.scripting.deep"
local documents = require "engine.tilemap.documents"
local fault = require "engine.core.fault"
local lifecycle = require "engine.entities.lifecycle"
local loading = require "engine.tilemap.loading"
local motion = require "engine.entities.motion"
local objects = require "engine.tilemap.objects"
local records = require "engine.entities.records"
local tables = require "engine.core.tables"
local validators = require "engine.scripting.validators"

local ENTITY = records.ENTITY
local CELL = validators.whole(-(1 << 40), 1 << 40, "a whole number")
local FLIPS = { flip_x = validators.flag, flip_y = validators.flag, flip_diagonal = validators.flag }
local NONE = {}

---@class Tilemap: Body
Tilemap = class("Tilemap", Body)

Tilemap.defaults = { body_type = "static" }

lifecycle.equip(Tilemap, function(record)
  objects.remove(record)
  record.painted = nil
  changes.reshaped(record)
end, "again on Rebuild")

local function open(self, method)
  local record = records.of(ENTITY, self, method)
  return record, loading.map_of(record)
end

local function layer_of(self, method, map, name)
  local call = validators.call_name(self, method)
  local found = map.by_name[validators.need(call .. "'s layer", validators.text, name)]
  return found and found[1] or fault.raise("%s: %s", call, documents.lacks(map, name))
end

-- A layer that has cells, and a cell's column and row from 0.
local function cell_of(self, method, map, name, column, row)
  local layer = map.grids[name]
  if layer and CELL.parse(column) and CELL.parse(row) then return layer, CELL.parse(column) - 1, CELL.parse(row) - 1 end
  local call = validators.call_name(self, method)
  if not layer and layer_of(self, method, map, name) then
    fault.raise("%s needs a layer of tiles, and %s is not one.", call, fault.show(name))
  end
  validators.reject(call, { needs = "a whole column and row" }, "ToCell gives them for a point.", column, row)
end

-- Where the cells begin, and their width and height.
local function grid_of(self, method, map, name)
  local layer = name ~= nil and cell_of(self, method, map, name, 1, 1)
  if layer then return layer.x, layer.y, layer.cell[1], layer.cell[2] end
  return 0, map.grid_y or 0, map.cell[1], map.cell[2]
end

--- Reads the file. If a subclass leaves this out, it is read when first wanted.
function Tilemap:initialize()
  local record = records.of(ENTITY, self, "initialize")
  if record.file then loading.map_of(record) end
end

--- Puts the map in its world, and makes an entity of each object whose class the project has.
---@return self
function Tilemap:Spawn()
  local record = records.writable(ENTITY, self, "Spawn")
  if not record then return self end
  loading.check_objects(record, loading.map_of(record))
  lifecycle.spawn(record, function()
    record.objects_version = record.map_version
    objects.spawn(record)
  end)
  return self
end

--- Removes the map, and the entities that were made of its objects.
function Tilemap:Remove()
  Entity.Remove(self)
  objects.remove(records.of(ENTITY, self, "Remove"))
end

--- The map's id for the tile in a cell, or the IntGrid value there; nil for an empty cell.
---@param layer string
---@param column integer
---@param row integer
---@return integer?
function Tilemap:GetTile(layer, column, row)
  local record, map = open(self, "GetTile")
  local grid, x, y = cell_of(self, "GetTile", map, layer, column, row)
  local id = documents.split(cells.get(record, grid, x, y))
  return id ~= 0 and id - (grid.first or 0) or nil
end

--- Puts a tile in a cell, or empties it.
---@param layer string
---@param column integer
---@param row integer
---@param id integer? as `GetTile` gives it
---@param flips? { flip_x: boolean?, flip_y: boolean?, flip_diagonal: boolean? }
---@return self
function Tilemap:SetTile(layer, column, row, id, flips)
  if not records.writable(ENTITY, self, "SetTile") then return self end
  local record, map = open(self, "SetTile")
  local call, grid, x, y = validators.call_name(self, "SetTile"), cell_of(self, "SetTile", map, layer, column, row)
  local columns, rows = table.unpack(grid.size or { map.columns, map.rows })
  if not map.corner and (x < 0 or y < 0 or x >= columns or y >= rows) or math.max(math.abs(x), math.abs(y)) > 1e6 then
    fault.raise("%s: the cell (%d, %d) is outside the map, which has %d columns and %d rows.", call, x + 1, y + 1,
      columns, rows)
  end
  validators.options(call, FLIPS, flips)
  local code = id ~= nil and validators.need(call .. "'s id", validators.count, id) + (grid.first or 0) or 0
  if code ~= 0 and not (grid.values or map.tiles)[code] then
    fault.raise("%s: %s has no %s %d. Give one that GetTile gives, or nil.", call, map.file,
      grid.values and "IntGrid value" or "tile", id)
  end
  if flips and code ~= 0 then code = documents.join(code, flips.flip_x, flips.flip_y, flips.flip_diagonal) end
  if code ~= cells.get(record, grid, x, y) then
    cells.set(record, grid, x, y, code)
    changes.changed(record)
  end
  return self
end

--- The properties that the tileset gives the tile in a cell; nil for an empty cell.
---@param layer string
---@param column integer
---@param row integer
---@return table<string, any>?
function Tilemap:GetTileProperties(layer, column, row)
  local record, map = open(self, "GetTileProperties")
  local grid, x, y = cell_of(self, "GetTileProperties", map, layer, column, row)
  local id = documents.split(cells.get(record, grid, x, y))
  return id ~= 0 and deep.copy(not grid.values and (map.tiles[id] or NONE).properties or NONE) or nil
end

--- The cell that a world point is in, which may be outside the map.
---@param x number
---@param y number
---@param layer? string for one that has an offset or a grid of its own
---@return integer column
---@return integer row
function Tilemap:ToCell(x, y, layer)
  local record, map = open(self, "ToCell")
  local point = { validators.need(validators.call_name(self, "ToCell"), validators.vector, x, y) }
  local left, bottom, width, height = grid_of(self, "ToCell", map, layer)
  x, y = table.unpack(anchors.to_local(motion.current(record), point))
  return math.floor((x / record.scale - left) / width) + 1, math.floor((y / record.scale - bottom) / height) + 1
end

--- The world point at the centre of a cell.
---@param column number
---@param row number
---@param layer? string
---@return number x
---@return number y
function Tilemap:ToWorld(column, row, layer)
  local record, map = open(self, "ToWorld")
  column, row = validators.need(validators.call_name(self, "ToWorld"), validators.vector, column, row)
  local left, bottom, width, height = grid_of(self, "ToWorld", map, layer)
  local x, y = left + (column - 0.5) * width, bottom + (row - 0.5) * height
  return anchors.to_world(motion.current(record), { x * record.scale, y * record.scale })
end

--- How many cells it has across and up.
---@return integer columns
---@return integer rows
function Tilemap:GetMapSize()
  local _, map = open(self, "GetMapSize")
  return map.columns, map.rows
end

--- The size of a cell in the world.
---@return number width
---@return number height
function Tilemap:GetTileSize()
  local record, map = open(self, "GetTileSize")
  return map.cell[1] * record.scale, map.cell[2] * record.scale
end

--- The colour that the editor shows behind it, for `Window.SetBackground`.
---@return string?
function Tilemap:GetBackground()
  local _, map = open(self, "GetBackground")
  return map.background
end

--- The names of its layers, back to front, each after its groups' as in "Sky/Clouds".
---@return string[]
function Tilemap:GetLayerNames()
  local _, map = open(self, "GetLayerNames")
  return tables.map(map.layers, function(layer) return layer.path end)
end

--- The custom properties of the map, or of a layer.
---@param layer? string
---@return table<string, any>
function Tilemap:GetProperties(layer)
  local _, map = open(self, "GetProperties")
  return deep.copy((layer ~= nil and layer_of(self, "GetProperties", map, layer) or map).properties)
end

--- Every object, as the file has it.
---@return MapObject[]
function Tilemap:GetObjects()
  local record, map = open(self, "GetObjects")
  local list = {}
  for _, object, layer in objects.each(map) do list[#list + 1] = objects.describe(record, object, layer) end
  return list
end

--- The entity that was made of an object, unless it has been removed.
---@param id integer|string as `GetObjects` gives it, and as a property that points at an object has it
---@return Entity?
function Tilemap:GetEntity(id)
  local record, map = open(self, "GetEntity")
  local entity = (record.map_entities or NONE)[objects.key(map, CELL.parse(id) or id)]
  return entity and entity:IsValid() and entity or nil
end

local declare = require("engine.entities.property").of(Tilemap, ENTITY)

local NAMES = {
  needs = 'a list of layers\' names, such as { "Ground" }',
  type = { takes = "string|string[]", gives = "string[]" },
  parse = function(names)
    if type(names) == "string" then return { names } end
    if not (validators.is_plain(names) and tables.is_list(names)) then return nil end
    local texts = tables.map(names, validators.text.parse)
    return #texts == #names and texts or nil
  end,
}

declare("file", {
  check = validators.text, doc = "A .tmx, .tmj or .ldtk file, looked for as a sprite is, and in maps/.",
  resolve = loading.find,
  set = function(record, path)
    loading.choose(record, path and loading.find(record, path), record.level, record.solid)
  end,
})
declare("level", {
  check = validators.optional(validators.text), doc = "Which of an LDtk project's levels; the first, unless set.",
  set = function(record, level) loading.choose(record, record.file, level or nil, record.solid) end,
})
declare("solid", {
  check = NAMES, doc = "The layers, or groups of layers, that collide.",
  get = function(record) return tables.copy(record.solid or NONE) end,
  set = function(record, names) loading.choose(record, record.file, record.level, names) end,
})
declare("body_type", {
  check = { needs = '"static"', type = '"static"', parse = function(name) return name == "static" and name or nil end },
  changed = changes.changed, doc = "A map is always static.", fix = "Make what moves an object with a class.",
})
