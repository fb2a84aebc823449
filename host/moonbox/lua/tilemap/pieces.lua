-- What each kind of layer is drawn as: lists of layouts.Tile, back to front. Some have a `tile` for a sprite.
local anchors = require "physics.anchors"
local cells = require "tilemap.cells"
local documents = require "tilemap.documents"
local host = require "core.host"
local layouts = require "core.layouts"
local objects = require "tilemap.objects"
local tables = require "core.tables"

local pieces = {}

local SIDE = cells.SIDE
local WHITE = { 255, 255, 255, 255 }
local REPEATS_REACH, MOST_REPEATS = 2048, 64 -- pixels and pictures, to each side of the camera
local NONE = {}

local function part(picture, left, top, width, height, transparent)
  return host.picture_part(picture, left, top, width, height, table.unpack(transparent or NONE)) or false
end

--- The key of a tile's picture; false if the file is gone.
function pieces.sprite_of(tile)
  if tile.sprite == nil then
    tile.sprite = part(tile.picture, tile.left, tile.top, tile.width, tile.height, tile.tileset.transparent)
  end
  return tile.sprite
end

local function cell_piece(map, layer, code, x, y, color)
  local id, _, _, is_diagonal = documents.split(code)
  local tile = map.tiles[id]
  if not tile then return nil end
  local dx, dy, width, height = documents.placement(tile, layer, is_diagonal)
  return {
    tile = tile, x = x + dx, y = y + dy, width = width, height = height, flips = code >> layouts.TILE_ID_BITS,
    color = color,
  }
end

-- The code of the highest tile in a square of cells, or 0.
local function first_code(codes, left, bottom, stride)
  for row = bottom + stride - 1, bottom, -1 do
    for place = row * SIDE + left + 1, row * SIDE + left + stride do
      if codes[place] ~= 0 then return codes[place] end
    end
  end
  return 0
end

local function coarse_pieces(map, layer, key, codes, stride)
  local list, width, height, first_column, first_row = {}, layer.cell[1], layer.cell[2], cells.corner(key)
  for row = 0, SIDE - 1, stride do
    for column = 0, SIDE - 1, stride do
      local code = first_code(codes, column, row, stride)
      local color = layer.values and (layer.values[code] or NONE).color
      local tile = code ~= 0 and not layer.values and map.tiles[documents.split(code)] or nil
      list[#list + 1] = (color or tile) and {
        tile = tile, sprite = color and 0, color = color or WHITE, width = width * stride, height = height * stride,
        x = layer.x + (first_column + column + stride / 2) * width,
        y = layer.y + (first_row + row + stride / 2) * height,
      } or nil
    end
  end
  return list
end

--- With a `stride` above 1, a tile fills each square of so many cells a side that has any.
function pieces.of_chunk(record, map, layer, key, stride)
  local list, codes, over = {}, cells.read(record, layer, key)
  if stride > 1 then return coarse_pieces(map, layer, key, codes, stride) end
  local width, height, first_column, first_row = layer.cell[1], layer.cell[2], cells.corner(key)
  local function corner(place)
    return layer.x + (first_column + place % SIDE) * width, layer.y + (first_row + place // SIDE) * height
  end
  for place, code, dx, dy, alpha in ((layer.loose or NONE)[key] or ""):gmatch("(%d+) (%d+) (%S+) (%S+) (%d+),") do
    local x, y = corner(tonumber(place))
    list[#list + 1] = not cells.is_painted(over, tonumber(place) + 1)
      and cell_piece(map, layer, tonumber(code), x + tonumber(dx), y + tonumber(dy), { 255, 255, 255, tonumber(alpha) })
      or nil
  end
  local last = SIDE - 1
  for step = 0, #codes - 1 do
    local column, row = step % SIDE, step // SIDE
    local place = (map.goes_up and row or last - row) * SIDE + (map.goes_left and last - column or column)
    local code = codes[place + 1]
    if code ~= 0 then
      local x, y = corner(place)
      local color = layer.values and (layer.values[code] or NONE).color
      if color then
        list[#list + 1] = {
          sprite = 0, x = x + width / 2, y = y + height / 2, width = width, height = height, color = color,
        }
      elseif not (layer.values or layer.loose and not cells.is_painted(over, place + 1)) then
        list[#list + 1] = cell_piece(map, layer, code, x, y, WHITE)
      end
    end
  end
  return list
end

-- Its lines are placed in the object's box, and may overflow it.
local function text_piece(object)
  local style = object.style
  local sprite, width, height, text_width, text_height =
    host.text_picture(object.text, style.size, style.wraps and object.width or math.huge, style.across)
  local dx, dy = (style.across - 0.5) * (object.width - text_width), (0.5 - style.down) * (object.height - text_height)
  local x, y = anchors.to_world(object, { dx, dy })
  return { sprite = sprite, x = x, y = y, width = width, height = height, angle = object.angle, color = style.color }
end

function pieces.of_objects(map, layer)
  local ranked = {}
  for _, object in ipairs(layer.objects) do ranked[object.rank] = object end
  return tables.map(ranked, function(object)
    if not object.visible or objects.class_of(object) then return nil end
    return object.style and text_piece(object) or (object.tile or object.picture) and {
      tile = object.tile and map.tiles[documents.split(object.tile)],
      sprite = object.picture and part(object.picture, table.unpack(object.crop)),
      x = object.x, y = object.y, width = object.width, height = object.height, angle = object.angle,
      flips = (object.tile or 0) >> layouts.TILE_ID_BITS, color = WHITE,
    }
  end)
end

function pieces.of_image(image, scale)
  local width, height, list = image.width, image.height, {}
  local left, top, across, down = table.unpack(image.crop or { 0, 0, width, height })
  local sprite = part(image.picture, left, top, across, down, image.transparent)
  local function repeats(axis, side)
    return image.repeats[axis] and math.min(math.ceil(REPEATS_REACH / (side * scale)), MOST_REPEATS) or 0
  end
  for row = -repeats(2, height), repeats(2, height) do
    for column = -repeats(1, width), repeats(1, width) do
      list[#list + 1] = {
        sprite = sprite, x = image.x + column * width, y = image.y + row * height, width = width, height = height,
        color = WHITE,
      }
    end
  end
  return list
end

return pieces
