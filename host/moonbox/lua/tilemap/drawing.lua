-- What maps look like, as runs of tiles for sim/tile_runs.py. A run crosses only when it has changed.
local anchors = require "physics.anchors"
local camera = require "render.camera"
local cells = require "tilemap.cells"
local deep = require "scripting.deep"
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
local MOST_WHOLE = 64 -- chunks in a layer; a larger map is drawn only where it is in sight
local MOST_TILES = 250000 -- of a layer, in sight; past it, one tile stands for a square of cells
local OVERHANG = 8 -- cells that a large tile may reach beyond its own
local CORNERS = { { -1, -1 }, { -1, 1 }, { 1, -1 }, { 1, 1 } }
local NONE = {}

-- By slot: { record, edition, scale, first_sheet, painted: as it was drawn, frames: what each animated tile shows,
-- animated: the runs that have such tiles, near: by layer of a large map, { zones: where it is in sight, strides: of
-- the chunks that are drawn, soon: the keys of those that are to be } }.
local shown = {}
local sheet_count = 0 -- a sheet is one layer of one edition
local runs, tiles -- the rows that are to cross

local places = tables.memo(function(key)
  local column, row = cells.corner(key)
  return { column // SIDE, row // SIDE }
end)

-- The chunks of a layer that may have tiles, as the keys of a table.
local function keys_of(view, map, layer)
  local keys = tables.copy(layer.loose or NONE, tables.copy(layer.chunks))
  for key in next, view.painted do
    local owner, chunk_key = cells.owner(map, key)
    if owner == layer then keys[chunk_key] = true end
  end
  return keys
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
-- A `stride` of false drops the chunk.
local function add_chunk(view, map, layer, key, time, stride)
  local all = stride == false and NONE or key and pieces.of_chunk(view.record, map, layer, key, stride or 1)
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

-- The left, bottom, right and top chunk of a layer in a sight; and the stride, in cells, that a tile stands for there.
local function zone_of(view, layer, sight, parallax, shift)
  local left, bottom, right, top = math.huge, math.huge, -math.huge, -math.huge
  local x, y = sight.x * parallax[1] - shift[1], sight.y * parallax[2] - shift[2]
  for _, corner in ipairs(CORNERS) do
    local at = anchors.to_local(view.record, { x + corner[1] * sight.half_width, y + corner[2] * sight.half_height })
    local column, row = (at[1] / view.scale - layer.x) / layer.cell[1], (at[2] / view.scale - layer.y) / layer.cell[2]
    left, bottom = math.min(left, column), math.min(bottom, row)
    right, top = math.max(right, column), math.max(top, row)
  end
  local stride = 1
  while stride < SIDE and (right - left) * (top - bottom) > MOST_TILES * stride ^ 2 do stride = stride * 2 end
  left, bottom, right, top = left - OVERHANG, bottom - OVERHANG, right + OVERHANG, top + OVERHANG
  return { left // SIDE, bottom // SIDE, right // SIDE, top // SIDE, stride }
end

-- The finest stride of the zones that a chunk is within so many chunks of, or nil.
local function stride_at(zones, key, margin)
  local column, row, finest = places[key][1], places[key][2], nil
  for _, zone in ipairs(zones) do
    if math.max(zone[1] - column, zone[2] - row, column - zone[3], row - zone[4]) <= margin then
      finest = math.min(zone[5], finest or SIDE)
    end
  end
  return finest
end

local function set_stride(view, map, layer, key, time, stride)
  view.near[layer].strides[key] = stride
  add_chunk(view, map, layer, key, time, stride or false)
end

-- Draws the chunks in the zones at once. Of those beside them, a frame adds one.
local function follow(view, map, layer, time, zones)
  local near = view.near[layer] or { strides = {} }
  view.near[layer] = near
  if not deep.equal(zones, near.zones) then
    near.zones, near.soon = zones, {}
    for key in next, tables.copy(near.strides, keys_of(view, map, layer)) do
      local drawn, due = near.strides[key], stride_at(zones, key, 0)
      if due and due ~= drawn or drawn and not stride_at(zones, key, 2) then
        set_stride(view, map, layer, key, time, due)
      elseif not drawn and stride_at(zones, key, 1) then
        table.insert(near.soon, key)
      end
    end
  end
  local key = table.remove(near.soon)
  if key then set_stride(view, map, layer, key, time, stride_at(zones, key, 1)) end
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
      for key in next, is_whole and keys_of(view, map, layer) or NONE do add_chunk(view, map, layer, key, time) end
      if layer.visible and (layer.objects or layer.image) then add_chunk(view, map, layer, nil, time) end
    end
  end
  animate(view, map, time)
  for key in next, cells.take_repainted(record, view.painted) do
    local layer, chunk_key = cells.owner(map, key)
    local near = layer and view.near and view.near[layer]
    local stride = near and near.strides[chunk_key] or layer and layer.visible and not view.near and 1
    if stride then
      add_chunk(view, map, layer, chunk_key, time, stride)
    elseif near then
      near.zones = nil -- the chunk may be a new one
    end
  end
end

local function add_sheets(rows, view, map, time, sights)
  local record = view.record
  local tint = { record.color[1], record.color[2], record.color[3], record.alpha }
  local origin = tables.map(map.parallax_origin, function(length) return length * record.scale end)
  local x, y = anchors.to_world(motion.current(record), origin)
  local across, up, middle_x, middle_y = record.parallax_x or 1, record.parallax_y or 1, camera.middle()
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
      follow(view, map, layer, time, tables.map(sights, function(sight)
        return zone_of(view, layer, sight, parallax, shift)
      end))
    end
  end
end

-- The game's view, which pictures and films show, and the window's.
local function sights_of(right, up, half_width, half_height)
  local x, y, zoom = camera.view()
  local middle_x, middle_y = camera.middle()
  local pixel = camera.host_pixel() / zoom
  return {
    { x = x, y = y, half_width = middle_x / zoom, half_height = middle_y / zoom },
    { x = x + right * pixel, y = y + up * pixel, half_width = half_width * pixel, half_height = half_height * pixel },
  }
end

--- Every TileSheet, and the TileRuns that have changed, with their Tiles; all packed. Call before looks.take_changed.
--- It takes the window's Sight.rectangle, of core/frame.py.
function drawing.take(...)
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
    add_sheets(sheets, view, map, time, sights_of(...))
  end
  local packed_runs, packed_tiles = table.concat(runs), table.concat(tiles)
  runs, tiles = nil, nil
  return table.concat(sheets), packed_runs, packed_tiles
end

return drawing
