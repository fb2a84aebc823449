-- How entities look, as the rows of frame.py's PIECE. Only those that changed cross, and only when a frame is drawn.
local geometry = require "geometry"
local mirror = require "mirror"
local packing = require "packing"
local requests = require "requests"
local state = require "state"

local SPRITE, BOX, DISC = 0, 1, 2 -- frame.py's Kind
local BODY_WITHOUT_SHAPES = {}

local function add_piece(rows, record, kind, sprite, ...)
  local r, g, b = table.unpack(record.color)
  local row = { record._slot, record.order, record.layer, kind, sprite, r, g, b, record.alpha, ... }
  table.move(row, 1, #row, #rows + 1, rows)
end

local function add_sprite(rows, record, shapes)
  local sprite = state.records[record.sprite]
  local x, y, half_width, half_height = 0, 0, sprite.width * record.scale / 2, sprite.height * record.scale / 2
  if shapes[1] and record.sprite_fit == "shape" then
    local left, bottom, right, top = geometry.bounds(shapes)
    x, y, half_width, half_height = (left + right) / 2, (bottom + top) / 2, (right - left) / 2, (top - bottom) / 2
  end
  add_piece(rows, record, SPRITE, sprite.key, x, y, record.flip_x and -half_width or half_width, half_height, 0, 0)
end

local ADD_SHAPE = {}

function ADD_SHAPE.box(rows, record, shape)
  local half_width, half_height = geometry.width(shape) / 2, geometry.height(shape) / 2
  add_piece(rows, record, BOX, 0, shape.offset_x, shape.offset_y, half_width, half_height, shape.angle, 0)
end

function ADD_SHAPE.circle(rows, record, shape)
  local radius = geometry.radius(shape)
  add_piece(rows, record, DISC, 0, shape.offset_x, shape.offset_y, radius, radius, 0, radius)
end

local function add_entity(rows, record)
  local shapes = record.shapes or BODY_WITHOUT_SHAPES
  if record.sprite then return add_sprite(rows, record, shapes) end
  for _, shape in ipairs(shapes) do ADD_SHAPE[shape.kind](rows, record, shape) end
end

--- The slots whose look has changed since the last call, and their pieces now, both packed.
function requests.looks()
  mirror.flush()
  local slots, rows = {}, {}
  for slot in next, state.marked.restyled do
    slots[#slots + 1] = slot
    local record = state.by_slot[slot]
    if record and record.spawned and record.visible then add_entity(rows, record) end
  end
  state.marked.restyled = {}
  return packing.pack(slots), packing.pack(rows)
end
