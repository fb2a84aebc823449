-- How entities look, as pieces. Only those that changed cross, and only when a frame is drawn.
local geometry = require "physics.geometry"
local layouts = require "core.layouts"
local packing = require "core.packing"
local scale = require "physics.scale"
local state = require "core.state"
local sync = require "physics.sync"

local looks = {}

local Kind = layouts.Kind
local SPRITE, BOX, DISC, TRIANGLE = Kind.SPRITE, Kind.BOX, Kind.DISC, Kind.TRIANGLE
local BODY_WITHOUT_SHAPES = {}
local THINNEST = 1 -- pixels; the radius that a line is drawn with
local LEAST_AREA = 1e-12 -- that a stretch can leave, as a share

-- A box that is at an angle to the stretch would be sheared. It keeps its length and its area.
local function stretched(record, kind, a, b, c, d, e, f)
  local across, up = record.stretch_x, record.stretch_y
  if kind == TRIANGLE then return { a * across, b * up, c * across, d * up, e * across, f * up } end
  if kind == SPRITE then return { a * across, b * up, c * across, d * up, e, f } end
  local dx, dy = math.cos(e) * across, math.sin(e) * up
  local along = math.sqrt(dx * dx + dy * dy)
  local beside = math.abs(across * up) / along
  return { a * across, b * up, c * along, d * beside, math.atan(dy, dx), f * math.min(along, beside) }
end

local function add_piece(rows, record, kind, sprite, ...)
  local r, g, b = table.unpack(record.color)
  rows[#rows + 1] = layouts.Piece.pack {
    slot = record._slot, order = record.order, layer = record.layer, kind = kind, sprite = sprite,
    color = { r, g, b, record.alpha }, geometry = record.stretch_x and stretched(record, kind, ...) or { ... },
  }
end

local function add_sprite(rows, record, shapes)
  local sprite = state.records[record.sprite]
  local x, y, half_width, half_height = 0, 0, sprite.width * record.scale / 2, sprite.height * record.scale / 2
  local left, bottom, right, top = geometry.bounds(shapes)
  if left < right and bottom < top and record.sprite_fit == "shape" then
    x, y, half_width, half_height = (left + right) / 2, (bottom + top) / 2, (right - left) / 2, (top - bottom) / 2
  end
  add_piece(rows, record, SPRITE, sprite.key, x, y, record.flip_x and -half_width or half_width, half_height, 0, 0)
end

local function add_line(rows, record, radius, x1, y1, x2, y2)
  local dx, dy = x2 - x1, y2 - y1
  add_piece(rows, record, BOX, 0, x1 + dx / 2, y1 + dy / 2, math.sqrt(dx * dx + dy * dy) / 2 + radius, radius,
    math.atan(dy, dx), radius)
end

local ADD_SHAPE = {}

function ADD_SHAPE.box(rows, record, shape)
  local margin = record.margin
  local half_width, half_height = geometry.width(shape) / 2 + margin, geometry.height(shape) / 2 + margin
  add_piece(rows, record, BOX, 0, shape.offset_x, shape.offset_y, half_width, half_height, shape.angle, margin)
end

function ADD_SHAPE.circle(rows, record, shape)
  local radius = geometry.radius(shape) + record.margin
  add_piece(rows, record, DISC, 0, shape.offset_x, shape.offset_y, radius, radius, 0, radius)
end

function ADD_SHAPE.polygon(rows, record, shape)
  if record.margin > 0 then
    local rim = geometry.placed(shape, 0, geometry.corners(shape))
    for at = 1, #rim, 2 do
      local after = (at + 1) % #rim + 1
      add_line(rows, record, record.margin, rim[at], rim[at + 1], rim[after], rim[after + 1])
    end
  end
  for _, part in ipairs(geometry.outlines(shape)) do
    for at = 3, #part - 3, 2 do
      add_piece(rows, record, TRIANGLE, 0, part[1], part[2], table.unpack(part, at, at + 3))
    end
  end
end

function ADD_SHAPE.segment(rows, record, shape)
  for _, line in ipairs(geometry.outlines(shape)) do
    local radius = math.max(line.radius + record.margin, THINNEST * scale.pixel(record.world))
    add_line(rows, record, radius, line[1], line[2], line[#line - 1], line[#line])
  end
end

ADD_SHAPE.chain = ADD_SHAPE.segment

local function add_entity(rows, record)
  local shapes = record.shapes or BODY_WITHOUT_SHAPES
  if record.sprite then return add_sprite(rows, record, shapes) end
  for _, shape in ipairs(shapes) do ADD_SHAPE[shape.kind](rows, record, shape) end
end

local function is_shown(record)
  if not (record and record.spawned and record.visible) then return false end
  return not record.stretch_x or math.abs(record.stretch_x * record.stretch_y) > LEAST_AREA
end

local function take_reframed()
  local found = {}
  for slot in next, state.marked.reframed do
    local record = state.by_slot[slot]
    if is_shown(record) and record.sprite then
      found[#found + 1], found[#found + 2] = slot, state.records[record.sprite].key
    end
  end
  state.marked.reframed = {}
  return found
end

--- Has the next frame take every look anew, for so many slots.
function looks.restyle_all(slots)
  for slot = 0, slots - 1 do state.marked.restyled[slot] = true end
end

--- What has changed since the last call, packed: the slots that have another look, their pieces now, the slot and the
--- two factors of those that have parallax, and the slot and the sprite's key of those that only show another frame.
function looks.take_changed()
  sync.flush()
  local slots, rows, parallax = {}, {}, {}
  for slot in next, state.marked.restyled do
    slots[#slots + 1] = slot
    local record = state.by_slot[slot]
    if is_shown(record) then
      add_entity(rows, record)
      if record.parallax_x then table.insert(parallax, packing.pack { slot, record.parallax_x, record.parallax_y }) end
    end
  end
  state.marked.restyled = {}
  return packing.pack(slots), table.concat(rows), table.concat(parallax), packing.pack(take_reframed())
end

return looks
