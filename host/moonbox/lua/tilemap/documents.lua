-- A map as the host has read it (project/maps/). A Tilemap keeps the whole as one string, `map_text`, which costs a
-- snapshot nothing. The tables here are made from that, shared, and never changed.
--
-- Lengths are the editor's pixels, with y up from the map's bottom left corner, and cells count from 0 there.
--   map      file, level, columns, rows, cell = { width, height }, grid_y, corner: if it is infinite,
--            parallax_origin, goes_left and goes_up: in drawing, background, properties, tilesets,
--            layers: back to front, without groups
--   layer    names: its groups' and its own, x, y, color, parallax, visible, properties, and `image`, `objects` or else
--            cell, size, chunks: see cells.lua, first: what a tile's id is above the script's, values: an IntGrid's,
--            loose: by chunk, what LDtk draws, as "place code dx dy alpha,"
--   object   id, name, class, shape, x, y, width, height, angle, points, text, visible, properties, rank: in drawing,
--            and tile: a code, or picture and crop
--   tileset  first, count, picture, transparent, width, height, margin, spacing, columns, offset, fills_cell,
--            keeps_aspect, tiles: by id from 0, with class, properties, shapes, frames, and a picture of their own
local fault = require "core.fault"
local host = require "core.host"
local layouts = require "core.layouts"
local records = require "entities.records"
local spelling = require "core.spelling"
local tables = require "core.tables"

local documents = {}

local ID_BITS = layouts.TILE_ID_BITS
local NONE = {}

records.declare(records.ENTITY, { kept = "map_text map_version", derived = "_map" })
records.UNMERGED.map_text, records.UNMERGED.map_version = true, true -- see reloading.lua

function records.ENTITY.is_sound(record)
  if record.map_text == nil then return true end
  local is_whole = type(record.map_text) == "string" and host.digest(record.map_text) == record.map_version
  return is_whole and documents.of(record)
end

local function describe_tile(tileset, index)
  local tile = tables.copy(tileset.tiles[index] or NONE)
  if not (tile.picture or tileset.picture) then return false end
  if not tile.picture then
    tile.picture, tile.width, tile.height = tileset.picture, tileset.width, tileset.height
    tile.left = tileset.margin + index % tileset.columns * (tileset.width + tileset.spacing)
    tile.top = tileset.margin + index // tileset.columns * (tileset.height + tileset.spacing)
  end
  tile.tileset, tile.properties = tileset, tile.properties or NONE
  return tile
end

-- Gives a map `tiles` by id, `by_name` its lists of layers, and `grids`: the first with cells of each list.
-- Gives each layer its `index`, its `path`, and a `key` that no other level's has.
local function index(map)
  map.tiles = tables.memo(function(id)
    for at = #map.tilesets, 1, -1 do
      local tileset = map.tilesets[at]
      local own_id = id - tileset.first
      if own_id >= 0 then return own_id < tileset.count and describe_tile(tileset, own_id) end
    end
    return false
  end)
  map.key, map.by_name, map.by_key = ("%s\n%s\n"):format(map.file, map.level), {}, {}
  map.grids = {}
  for at, layer in ipairs(map.layers) do
    layer.index, layer.path = at, table.concat(layer.names, "/")
    layer.key = map.key .. layer.path
    while map.by_key[layer.key] do layer.key = layer.key .. "+" end
    map.by_key[layer.key] = layer
    for name in next, tables.set { layer.path, table.unpack(layer.names) } do
      table.insert(tables.within(map.by_name, name), layer)
      map.grids[name] = map.grids[name] or layer.chunks and layer
    end
  end
  return map
end

documents.MAP = {} -- the metatable by which history knows to leave a map alone
documents.is_any = false -- whether a map has ever been used, which spares a reload from looking for Tilemaps

--- Maps by their text.
documents.parsed = tables.memo(function(text)
  local map = load("return " .. text, "=map", "t", NONE)()
  map.text, documents.is_any = text, true
  return setmetatable(index(map), documents.MAP)
end, "v")

function documents.of(record)
  if not (record._map and record._map.text == record.map_text) then record._map = documents.parsed[record.map_text] end
  return record._map
end

--- What to say of a name that is no layer's or group's.
function documents.lacks(map, name)
  local paths = tables.map(map.layers, function(layer) return layer.path end)
  return ("%s has no layer %s.%s Its layers are: %s."):format(map.file, fault.show(name),
    spelling.suggest(name, map.by_name), paths[1] and table.concat(paths, ", ") or "none")
end

--- A code's id, and its flips: horizontal, vertical, and diagonal, which is done first.
function documents.split(code)
  local flips = code >> ID_BITS
  return code & (1 << ID_BITS) - 1, flips & 4 ~= 0, flips & 2 ~= 0, flips & 1 ~= 0
end

function documents.join(id, across, down, diagonal)
  return id | ((across and 4 or 0) | (down and 2 or 0) | (diagonal and 1 or 0)) << ID_BITS
end

--- Where a tile's centre is from its cell's corner, and its width and height before it is flipped.
function documents.placement(tile, layer, is_diagonal)
  local tileset, width, height = tile.tileset, tile.width, tile.height
  local room_x, room_y, x, y = width, height, tileset.offset[1], tileset.offset[2]
  if tileset.fills_cell then
    room_x, room_y = layer.cell[1], layer.cell[2]
    local scale = math.min(room_x / width, room_y / height)
    width, height = tileset.keeps_aspect and width * scale or room_x, tileset.keeps_aspect and height * scale or room_y
    x, y = x * width / tile.width, y * height / tile.height
  end
  if is_diagonal then room_x, room_y = room_y, room_x end
  return x + room_x / 2, y + room_y / 2, width, height
end

return documents
