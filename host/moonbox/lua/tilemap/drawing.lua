-- What maps look like, as runs of tiles for sim/tile_runs.py. A run crosses only when it has changed.
local anchors = require "physics.anchors"
local camera = require "render.camera"
local cells = require "tilemap.cells"
local documents = require "tilemap.documents"
local layouts = require "core.layouts"
local motion = require "entities.motion"
local objects = require "tilemap.objects"
local pausing = require "entities.pausing"
local pieces = require "tilemap.pieces"
local state = require "core.state"
local tables = require "core.tables"

local drawing = {}

local SIDE = cells.SIDE
local MOST_WHOLE = 64 -- chunks in a layer; a larger map is drawn only around the camera
local LEAST_REACH, MOST_REACH = 4, 8 -- chunks, to each side of the camera's
local NONE = {}

-- By slot: { record, edition, scale, first_sheet, painted: as it was drawn, frames: what each animated tile shows,
-- animated: the runs that have such tiles, near: by layer, the keys of the chunks that are drawn of a large map }.
local shown = {}
local sheet_count = 0 -- a sheet is one layer of one edition
local runs, tiles -- the rows that are to cross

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

local function add_run(sheet, chunk, is_animated, list, map, time)
  local rows, pack = {}, layouts.Tile.pack
  for _, piece in ipairs(list) do
    local tile = piece.tile
    if tile then piece.sprite = pieces.sprite_of(tile.frames and frame_of(map, tile, time) or tile) end
    rows[#rows + 1] = piece.sprite and pack(piece) or nil
  end
  runs[#runs + 1] = layouts.TileRun.pack { sheet = sheet, chunk = chunk, is_animated = is_animated, tiles = #rows }
  tiles[#tiles + 1] = table.concat(rows)
end

local function is_animated(piece) return piece.tile and piece.tile.frames and piece end
local function is_still(piece) return not is_animated(piece) and piece end

-- A chunk's animated tiles are a run of their own, so that the others need not cross again. Objects keep their order.
local function add_chunk(view, map, layer, key, time, is_dropped)
  local all = is_dropped and NONE or key and pieces.of_chunk(view.record, map, layer, key)
    or layer.objects and pieces.of_objects(map, layer) or pieces.of_image(layer.image, view.scale)
  local animated, column, row = tables.map(all, is_animated), cells.corner(key or "0 0")
  local still = key and tables.map(all, is_still) or not animated[1] and all or NONE
  local entry = {
    sheet = view.first_sheet + layer.index, pieces = (key or not animated[1]) and animated or all, tiles = {},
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

-- `x` and `y` are the point of a layer that is in the middle of the view. Of the chunks that are not yet in sight, a
-- frame adds one.
local function follow(view, map, layer, time, x, y)
  local near, at = tables.within(view.near, layer), anchors.to_local(view.record, { x, y })
  local width, height = SIDE * layer.cell[1], SIDE * layer.cell[2]
  local column = math.floor((at[1] / view.scale - layer.x) / width)
  local row = math.floor((at[2] / view.scale - layer.y) / height)
  local half_width, half_height = camera.middle()
  local half_diagonal = math.sqrt(half_width ^ 2 + half_height ^ 2) / select(3, camera.view()) / view.scale
  local sight = math.ceil(half_diagonal / math.min(width, height))
  local reach, spare = math.min(math.max(sight + 1, LEAST_REACH), MOST_REACH), 1
  for key, place in next, near do
    if math.max(math.abs(place[1] - column), math.abs(place[2] - row)) > reach + 1 then
      near[key] = nil
      add_chunk(view, map, layer, key, time, "dropped")
    end
  end
  for up = -reach, math.abs(column) + math.abs(row) < 1e6 and reach or -math.huge do
    for across = -reach, reach do
      local key = cells.key(column + across, row + up)
      local is_due = math.max(math.abs(across), math.abs(up)) <= sight
      if not near[key] and (is_due or spare > 0) then
        near[key], spare = { column + across, row + up }, spare - (is_due and 0 or 1)
        add_chunk(view, map, layer, key, time)
      end
    end
  end
end

local function update(view, map, time)
  local record = view.record
  if view.edition ~= objects.edition(record) or view.scale ~= record.scale then
    view.edition, view.scale = objects.edition(record), record.scale
    view.painted, view.animated, view.frames = {}, {}, {}
    view.near = math.ceil(map.columns / SIDE) * math.ceil(map.rows / SIDE) > MOST_WHOLE and {}
    view.first_sheet, sheet_count = sheet_count, sheet_count + #map.layers
    for _, layer in ipairs(map.layers) do
      local is_whole = layer.visible and layer.chunks and not view.near
      for key in next, is_whole and layer.chunks or NONE do add_chunk(view, map, layer, key, time) end
      for key in next, is_whole and layer.loose or NONE do
        if not layer.chunks[key] then add_chunk(view, map, layer, key, time) end
      end
      if layer.visible and (layer.objects or layer.image) then add_chunk(view, map, layer, nil, time) end
    end
  end
  animate(view, map, time)
  for key in next, cells.take_repainted(record, view.painted) do
    local layer, chunk_key = cells.owner(map, key)
    local is_drawn = layer and layer.visible and (not view.near or (view.near[layer] or NONE)[chunk_key])
    if is_drawn then add_chunk(view, map, layer, chunk_key, time) end
  end
end

local function add_sheets(rows, view, map, time)
  local record = view.record
  local tint = { record.color[1], record.color[2], record.color[3], record.alpha }
  local origin = tables.map(map.parallax_origin, function(length) return length * record.scale end)
  local x, y = anchors.to_world(motion.current(record), origin)
  local across, up, middle_x, middle_y = record.parallax_x or 1, record.parallax_y or 1, camera.middle()
  local camera_x, camera_y = camera.view()
  for _, layer in ipairs(map.layers) do
    local image, own_x, own_y = layer.image or { repeats = NONE }, table.unpack(layer.parallax)
    local parallax = { own_x * across, own_y * up }
    local shift = { x * (own_x - 1) * across + middle_x * (across - 1), y * (own_y - 1) * up + middle_y * (up - 1) }
    rows[#rows + 1] = layouts.TileSheet.pack {
      number = view.first_sheet + layer.index, slot = record._slot, order = record.order, scale = record.scale,
      layer = objects.depth(record, layer), is_shown = record.visible, parallax = parallax, shift = shift,
      color = tables.map(tint, function(channel, at) return channel * layer.color[at] / 255 end),
      period = { image.repeats[1] and image.width or 0, image.repeats[2] and image.height or 0 },
      middle = { image.x, image.y },
    }
    if view.near and layer.visible and layer.chunks then
      follow(view, map, layer, time, camera_x * parallax[1] - shift[1], camera_y * parallax[2] - shift[2])
    end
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
    local map, time = documents.of(view.record), pausing.ticks(view.record) * 1000 // 60
    update(view, map, time)
    add_sheets(sheets, view, map, time)
  end
  local packed_runs, packed_tiles = table.concat(runs), table.concat(tiles)
  runs, tiles = nil, nil
  return table.concat(sheets), packed_runs, packed_tiles
end

return drawing
