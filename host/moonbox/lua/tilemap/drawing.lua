-- What maps look like, as runs of tiles for sim/tile_runs.py. A run crosses only when it has changed.
local anchors = require "physics.anchors"
local camera = require "render.camera"
local cells = require "tilemap.cells"
local documents = require "tilemap.documents"
local host = require "core.host"
local layouts = require "core.layouts"
local motion = require "entities.motion"
local objects = require "tilemap.objects"
local pausing = require "entities.pausing"
local state = require "core.state"
local tables = require "core.tables"

local drawing = {}

local SIDE = cells.SIDE
local WHITE = { 255, 255, 255, 255 }
local REPEATS_REACH, MOST_REPEATS = 2048, 64 -- pixels and pictures, to each side of the camera
local NONE = {}

-- By slot: { record, edition, number, painted, animated: by layer and chunk, the tiles that have frames }.
local shown = {}
local sheet_count = 0 -- a sheet is one layer of one edition
local runs, tiles -- the rows that are to cross

local function part(picture, left, top, width, height, transparent)
  return host.picture_part(picture, left, top, width, height, table.unpack(transparent or NONE)) or false
end

local function sprite_of(tile)
  if tile.sprite == nil then
    tile.sprite = part(tile.picture, tile.left, tile.top, tile.width, tile.height, tile.tileset.transparent)
  end
  return tile.sprite
end

-- The tile that an animated one shows at a time in milliseconds.
local function frame_of(map, tile, time)
  local length = 0
  for _, frame in ipairs(tile.frames) do length = length + frame[2] end
  time = time % length
  for _, frame in ipairs(tile.frames) do
    time = time - frame[2]
    if time < 0 then return map.tiles[tile.tileset.first + frame[1]] or tile end
  end
end

-- A piece is a layouts.Tile, and may have the `tile` that it shows.
local function add_run(sheet, chunk, is_animated, pieces, map, time)
  local before, pack = #tiles, layouts.Tile.pack
  for _, piece in ipairs(pieces) do
    local tile = piece.tile
    if tile then piece.sprite = sprite_of(tile.frames and frame_of(map, tile, time) or tile) end
    tiles[#tiles + 1] = piece.sprite and pack(piece) or nil
  end
  local run = { sheet = sheet, chunk = chunk, is_animated = is_animated, count = #tiles - before }
  runs[#runs + 1] = layouts.TileRun.pack(run)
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

local function chunk_pieces(record, map, layer, key)
  local pieces, codes, over = {}, cells.read(record, layer, key)
  local width, height, first_column, first_row = layer.cell[1], layer.cell[2], cells.corner(key)
  local function corner(place)
    return layer.x + (first_column + place % SIDE) * width, layer.y + (first_row + place // SIDE) * height
  end
  for place, code, dx, dy, alpha in ((layer.loose or NONE)[key] or ""):gmatch("(%d+) (%d+) (%S+) (%S+) (%d+),") do
    local x, y = corner(tonumber(place))
    pieces[#pieces + 1] = not cells.is_painted(over, tonumber(place) + 1)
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
        pieces[#pieces + 1] = {
          sprite = 0, x = x + width / 2, y = y + height / 2, width = width, height = height, color = color,
        }
      elseif not (layer.values or layer.loose and not cells.is_painted(over, place + 1)) then
        pieces[#pieces + 1] = cell_piece(map, layer, code, x, y, WHITE)
      end
    end
  end
  return pieces
end

local function object_pieces(map, layer)
  local ranked = {}
  for _, object in ipairs(layer.objects) do ranked[object.rank] = object end
  return tables.map(ranked, function(object)
    return (object.tile or object.picture) and object.visible and not objects.class_of(object) and {
      tile = object.tile and map.tiles[documents.split(object.tile)],
      sprite = object.picture and part(object.picture, table.unpack(object.crop)),
      x = object.x, y = object.y, width = object.width, height = object.height, angle = object.angle,
      flips = (object.tile or 0) >> layouts.TILE_ID_BITS, color = WHITE,
    }
  end)
end

local function image_pieces(image, scale)
  local width, height, pieces = image.width, image.height, {}
  local left, top, across, down = table.unpack(image.crop or { 0, 0, width, height })
  local sprite = part(image.picture, left, top, across, down, image.transparent)
  local function repeats(axis, side)
    return image.repeats[axis] and math.min(math.ceil(REPEATS_REACH / (side * scale)), MOST_REPEATS) or 0
  end
  for row = -repeats(2, height), repeats(2, height) do
    for column = -repeats(1, width), repeats(1, width) do
      pieces[#pieces + 1] = {
        sprite = sprite, x = image.x + column * width, y = image.y + row * height, width = width, height = height,
        color = WHITE,
      }
    end
  end
  return pieces
end

local function is_animated(piece) return piece.tile and piece.tile.frames and piece end
local function is_still(piece) return not is_animated(piece) and piece end

-- A chunk's animated tiles are a run of their own, so that the others need not cross again. Objects keep their order.
local function add_chunk(view, map, layer, key, time)
  local pieces = key and chunk_pieces(view.record, map, layer, key) or layer.objects and object_pieces(map, layer)
    or image_pieces(layer.image, view.scale)
  local animated, column, row = tables.map(pieces, is_animated), cells.corner(key or "0 0")
  local still = key and tables.map(pieces, is_still) or not animated[1] and pieces or NONE
  local entry = {
    sheet = view.first_sheet + layer.index, pieces = (key or not animated[1]) and animated or pieces, tiles = {},
    chunk = { map.goes_up and row or -row, map.goes_left and -column or column },
  }
  for _, piece in ipairs(animated) do entry.tiles[piece.tile] = true end
  for tile in next, entry.tiles do view.frames[tile] = frame_of(map, tile, time) end
  add_run(entry.sheet, entry.chunk, false, still, map, time)
  add_run(entry.sheet, entry.chunk, true, entry.pieces, map, time)
  view.animated[layer.key .. "\n" .. (key or "")] = animated[1] and entry
end

local function animate(view, map, time)
  local turned = {}
  for tile, frame in next, view.frames do
    view.frames[tile] = frame_of(map, tile, time)
    turned[#turned + 1] = view.frames[tile] ~= frame and tile or nil
  end
  for _, entry in next, turned[1] and view.animated or NONE do
    local has_turned = tables.map(turned, function(tile) return entry.tiles[tile] end)[1]
    if has_turned then add_run(entry.sheet, entry.chunk, true, entry.pieces, map, time) end
  end
end

local function update(view, map, time)
  local record = view.record
  if view.edition ~= objects.edition(record) or view.scale ~= record.scale then
    view.edition, view.scale = objects.edition(record), record.scale
    view.painted, view.animated, view.frames = {}, {}, {}
    view.first_sheet, sheet_count = sheet_count, sheet_count + #map.layers
    for _, layer in ipairs(map.layers) do
      for key in next, layer.visible and tables.copy(layer.chunks or NONE, tables.copy(layer.loose or NONE)) or NONE do
        add_chunk(view, map, layer, key, time)
      end
      if layer.visible and (layer.objects or layer.image) then add_chunk(view, map, layer, nil, time) end
    end
  end
  animate(view, map, time)
  for key in next, cells.take_repainted(record, view.painted) do
    local layer, chunk_key = cells.owner(map, key)
    if layer and layer.visible then add_chunk(view, map, layer, chunk_key, time) end
  end
end

local function add_sheets(rows, view, map)
  local record = view.record
  local tint = { record.color[1], record.color[2], record.color[3], record.alpha }
  local origin = tables.map(map.parallax_origin, function(length) return length * record.scale end)
  local x, y = anchors.to_world(motion.current(record), origin)
  local across, up, middle_x, middle_y = record.parallax_x or 1, record.parallax_y or 1, camera.middle()
  for _, layer in ipairs(map.layers) do
    local image, own_x, own_y = layer.image or { repeats = NONE }, table.unpack(layer.parallax)
    rows[#rows + 1] = layouts.TileSheet.pack {
      number = view.first_sheet + layer.index, slot = record._slot, order = record.order, scale = record.scale,
      layer = objects.depth(record, layer), is_shown = record.visible, parallax = { own_x * across, own_y * up },
      shift = { x * (own_x - 1) * across + middle_x * (across - 1), y * (own_y - 1) * up + middle_y * (up - 1) },
      middle = { image.x, image.y },
      color = tables.map(tint, function(channel, at) return channel * layer.color[at] / 255 end),
      period = { image.repeats[1] and image.width or 0, image.repeats[2] and image.height or 0 },
    }
  end
end

--- Every TileSheet, and the TileRuns that have changed, with their Tiles; all packed. Call before looks.take_changed.
function drawing.take()
  for slot in next, state.marked.restyled do
    local record, view = state.by_slot[slot], shown[slot]
    local is_map = record and record.map_text and record.spawned
    shown[slot] = is_map and (view and view.record == record and view or { record = record }) or nil
  end
  local sheets = {}
  runs, tiles = {}, {}
  for _, view in next, shown do
    local map = documents.of(view.record)
    update(view, map, pausing.ticks(view.record) * 1000 // 60)
    add_sheets(sheets, view, map)
  end
  local packed_runs, packed_tiles = table.concat(runs), table.concat(tiles)
  runs, tiles = nil, nil
  return table.concat(sheets), packed_runs, packed_tiles
end

return drawing
