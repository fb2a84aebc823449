-- What a map's solid layers collide as. Each chunk is a section of the body, which the physics replaces alone.
local blueprints = require "physics.blueprints"
local cells = require "tilemap.cells"
local documents = require "tilemap.documents"
local lifecycle = require "entities.lifecycle"
local objects = require "tilemap.objects"
local ordered = require "core.ordered"
local points = require "physics.points"
local records = require "entities.records"
local sync = require "physics.sync"
local tables = require "core.tables"

local solids = {}

local SIDE = cells.SIDE
local ELLIPSE_CORNERS = 16
local MOST_TRACED = 2 -- chunks, to each side of a point
local FLUSH = 1e-6 -- pixels
local NONE = {}

-- What the physics has: { map, edition, makeup, painted, numbers: of the sections, by layer and chunk, count }.
records.declare(records.ENTITY, { derived = "_solids" })
lifecycle.on_leave(function(record) record._solids = nil end)

-- A shape's points in a frame where `transform` puts them, by the shape's own place and angle.
local function corners_of(shape, transform)
  local own, half_width, half_height = shape.points, shape.width / 2, shape.height / 2
  if shape.shape == "ellipse" then
    own = {}
    for index = 1, ELLIPSE_CORNERS do
      local angle = 2 * math.pi * index / ELLIPSE_CORNERS
      own[index] = { half_width * math.cos(angle), half_height * math.sin(angle) }
    end
  end
  own = own or points.paired {
    -half_width, -half_height, half_width, -half_height, half_width, half_height, -half_width, half_height,
  }
  local flat, cos, sin = {}, math.cos(shape.angle), math.sin(shape.angle)
  for index, point in ipairs(own) do
    local x, y = point[1], point[2]
    flat[2 * index - 1], flat[2 * index] = transform(shape.x + x * cos - y * sin, shape.y + x * sin + y * cos)
  end
  return flat
end

local function extent(flat)
  local left, bottom, right, top = math.huge, math.huge, -math.huge, -math.huge
  for at = 1, #flat, 2 do
    left, right = math.min(left, flat[at]), math.max(right, flat[at])
    bottom, top = math.min(bottom, flat[at + 1]), math.max(top, flat[at + 1])
  end
  return left, bottom, right, top
end

-- Marks a convex outline that is an upright box, since those can be merged.
local function note_box(outline)
  local left, bottom, right, top = extent(outline)
  for at = 1, 8, 2 do
    local x, y = outline[at], outline[at + 1]
    if #outline ~= 8 or math.min(x - left, right - x) + math.min(y - bottom, top - y) > FLUSH then return end
  end
  outline.box = { left, bottom, right, top }
end

-- Adds a shape's outlines, as geometry.lua has them. A polygon that crosses itself collides by its edges.
local function add_shape(outlines, shape, transform, one_way)
  if shape.shape == "point" or shape.shape == "text" or shape.width + shape.height == 0 then return end
  local flat = corners_of(shape, transform)
  local left, bottom, right, top = extent(flat)
  local is_round = shape.shape == "ellipse" and shape.width == shape.height
    and math.abs(right - left - top + bottom) < FLUSH
  local parts = is_round and { { transform(shape.x, shape.y) } }
    or shape.shape ~= "polyline" and points.convex_parts(flat)
  if not parts then
    parts = {}
    for at = 1, shape.shape == "polyline" and #flat - 2 or #flat, 2 do
      local after = (at + 1) % #flat + 1
      local has_length = math.abs(flat[at] - flat[after]) + math.abs(flat[at + 1] - flat[after + 1]) > FLUSH
      parts[#parts + 1] = has_length and { flat[at], flat[at + 1], flat[after], flat[after + 1] } or nil
    end
  end
  for _, part in ipairs(parts) do
    part.radius, part.one_way = is_round and math.sqrt((flat[1] - part[1]) ^ 2 + (flat[2] - part[2]) ^ 2) or 0, one_way
    note_box(part)
    outlines[#outlines + 1] = part
  end
end

-- The innermost that says anything decides.
local function is_one_way(layer, ...)
  for index = 1, select("#", ...) do
    if select(index, ...) ~= nil then return select(index, ...) == true end
  end
  return layer.properties.one_way == true
end

-- Adds the outlines of a tile's own shapes, flipped and stretched. `place` takes a point from the tile's centre.
local function add_tile(outlines, layer, tile, code, width, height, place, one_way)
  local _, across, down, diagonal = documents.split(code)
  local function transform(x, y)
    x, y = x * width / tile.width, y * height / tile.height
    if diagonal then x, y = -y, -x end
    return place(across and -x or x, down and -y or y)
  end
  for _, shape in ipairs(tile.shapes) do
    add_shape(outlines, shape, transform, is_one_way(layer, shape.one_way, one_way))
  end
end

-- A cell's outlines, from its corner.
local function outlines_of(map, layer, code)
  local id, _, _, diagonal = documents.split(code)
  local tile, outlines = not layer.values and map.tiles[id], {}
  local one_way = (layer.values and layer.values[id] or tile and tile.properties or NONE).one_way
  if tile and tile.shapes then
    local x, y, width, height = documents.placement(tile, layer, diagonal)
    add_tile(outlines, layer, tile, code, width, height, function(dx, dy) return x + dx, y + dy end, one_way)
  elseif tile or layer.values then
    outlines[1] = { box = { 0, 0, layer.cell[1], layer.cell[2] }, one_way = is_one_way(layer, one_way) }
  end
  return outlines
end

-- Joins each box that goes on from an earlier one along an axis: 1 across, or 2 up. They come in rows.
local function join(boxes, axis)
  local joined, open, side = {}, {}, 3 - axis -- `open` has boxes by their far end, and then by their side
  for _, box in ipairs(boxes) do
    local earlier = (open[box[axis]] or NONE)[box[side]]
    local goes_on = earlier and earlier[axis + 2] == box[axis] and earlier[side + 2] == box[side + 2]
    if goes_on and earlier.one_way == box.one_way and not (box.one_way and axis == 2) then
      earlier[axis + 2], box = box[axis + 2], earlier
    else
      joined[#joined + 1] = box
    end
    tables.within(open, box[axis + 2])[box[side]] = box
  end
  return joined
end

local function of_chunk(record, map, layer, key)
  layer.outlines = layer.outlines or tables.memo(function(code) return outlines_of(map, layer, code) end)
  local codes, boxes, outlines, by_code = cells.read(record, layer, key), {}, {}, layer.outlines
  local width, height, first_column, first_row = layer.cell[1], layer.cell[2], cells.corner(key)
  local place = 1
  while place <= #codes do
    local code, count = codes[place], 1
    local own = code ~= 0 and by_code[code] or NONE
    local x = layer.x + (first_column + (place - 1) % SIDE) * width
    local y = layer.y + (first_row + (place - 1) // SIDE) * height
    local spans = #own == 1 and own[1].box and own[1].box[3] - own[1].box[1] == width
    while (spans or code == 0) and codes[place + count] == code and (place + count) % SIDE ~= 1 do count = count + 1 end
    for _, outline in ipairs(own) do
      local box, moved = outline.box, { radius = outline.radius, one_way = outline.one_way }
      if box then
        moved[1], moved[2], moved[3], moved[4] = x + box[1], y + box[2], x + (count - 1) * width + box[3], y + box[4]
      else
        for at = 1, #outline, 2 do moved[at], moved[at + 1] = x + outline[at], y + outline[at + 1] end
      end
      table.insert(box and boxes or outlines, moved)
    end
    place = place + count
  end
  for _, box in ipairs(join(join(boxes, 1), 2)) do
    local left, bottom, right, top = box[1], box[2], box[3], box[4]
    outlines[#outlines + 1] = { radius = 0, one_way = box.one_way, left, bottom, right, bottom, right, top, left, top }
  end
  return outlines
end

local function of_objects(map, layer)
  local outlines = {}
  for _, object in ipairs(layer.objects) do
    local tile, one_way = object.tile and map.tiles[documents.split(object.tile)], object.properties.one_way
    local cos, sin = math.cos(object.angle), math.sin(object.angle)
    if objects.class_of(object) then goto next_object end
    if tile and tile.shapes then
      local function place(x, y) return object.x + x * cos - y * sin, object.y + x * sin + y * cos end
      add_tile(outlines, layer, tile, object.tile, object.width, object.height, place, one_way)
    else
      add_shape(outlines, object, function(x, y) return x, y end, is_one_way(layer, one_way))
    end
    ::next_object::
  end
  return outlines
end

local function scaled(outlines, scale)
  for _, outline in ipairs(scale ~= 1 and outlines or NONE) do
    outline.radius = outline.radius * scale
    for at = 1, #outline do outline[at] = outline[at] * scale end
  end
  return outlines
end

local function solid_layers(record, map)
  local found = {}
  for _, name in ipairs(record.solid or NONE) do tables.copy(tables.set(map.by_name[name] or NONE), found) end
  return found
end

local function outlines_in(record, key)
  local map = documents.of(record)
  local layer, chunk_key = cells.owner(map, key)
  return scaled(layer and of_chunk(record, map, layer, chunk_key) or of_objects(map, map.by_key[key]), record.scale)
end

-- The keys of a Tilemap's sections, in order; with `repainted`, only those among that set of keys of `painted`.
local function sections_of(record, repainted)
  local map, keys = documents.of(record), {}
  local layers = solid_layers(record, map)
  for key in next, repainted or record.painted or NONE do keys[key] = layers[cells.owner(map, key) or false] end
  for layer in next, not repainted and layers or NONE do
    for key in next, layer.chunks or NONE do keys[layer.key .. "\n" .. key] = true end
    keys[layer.key] = layer.objects and true
  end
  return ordered.keys(keys)
end

--- A Tilemap's outlines in the chunks that lie within `reach` of a point, and those of its objects, in its frame.
function solids.near(record, x, y, reach)
  local map, found = documents.of(record), {}
  for layer in next, solid_layers(record, map) do
    local keys = { layer.objects and layer.key }
    if layer.chunks then
      local width, height = SIDE * layer.cell[1] * record.scale, SIDE * layer.cell[2] * record.scale
      local column, row = (x - layer.x * record.scale) / width, (y - layer.y * record.scale) / height
      local chunks = math.min(reach / math.min(width, height), MOST_TRACED)
      for up = math.floor(row - chunks), math.abs(column) + math.abs(row) < 1e6 and row + chunks or -math.huge do
        for across = math.floor(column - chunks), column + chunks do
          keys[#keys + 1] = layer.key .. "\n" .. cells.key(across, up)
        end
      end
    end
    for _, key in ipairs(keys) do
      local outlines = outlines_in(record, key)
      table.move(outlines, 1, #outlines, #found + 1, found)
    end
  end
  return found
end

-- All that every section depends on, beside the map.
local function makeup_of(record)
  local rows = { record.scale, table.concat(record.solid or NONE, "\n") }
  blueprints.add_section(rows, record, 0, { { radius = 0 } })
  return table.concat(rows, "\n")
end

function sync.add_sections(rows, record)
  local sent, edition, makeup = record._solids, objects.edition(record), makeup_of(record)
  local is_fresh = not (sent and sent.edition == edition and sent.makeup == makeup)
  if is_fresh then sent = { edition = edition, makeup = makeup, painted = {}, numbers = {}, count = 0 } end
  local repainted = cells.take_repainted(record, sent.painted)
  for _, key in ipairs(sections_of(record, not is_fresh and repainted)) do
    if not sent.numbers[key] then sent.numbers[key], sent.count = sent.count + 1, sent.count + 1 end
    blueprints.add_section(rows, record, sent.numbers[key], outlines_in(record, key))
  end
  record._solids = sent
  return sent.count
end

return solids
