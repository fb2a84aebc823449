-- What is drawn over the sprites or among them, afresh in each frame, as marks. Nothing here is checked:
-- draw.lua does that for scripts, and lists the options.
local camera = require "render.camera"
local hooks = require "entities.hooks"
local host = require "core.host"
local interpolation = require "render.interpolation"
local layouts = require "core.layouts"
local packing = require "core.packing"
local profiler = require "core.profiler"
local scale = require "physics.scale"
local state = require "core.state"
local validators = require "scripting.validators"

local overlay = {}

local Kind = layouts.Kind
local SPRITE, TRIANGLE, PAINT, TEXT = Kind.SPRITE, Kind.TRIANGLE, Kind.PAINT, Kind.TEXT
local ALIGNMENTS = { left = 0, center = 0.5, right = 1 }
local LINE_WIDTH, TEXT_SIZE = 2, 20
local HEAD_LENGTH, HEAD_FLARE = 6, 0.4 -- of an arrow's head: in line widths, and half its width over its length

local painters = {}
local rows, texts = {}, {}
local draw_random = 0 -- math.random's state while drawing

--- For a module to call as it loads. `paint` runs in each frame, before scripts' Draw.
function overlay.on_frame(paint)
  table.insert(painters, paint)
end

--- The `x`, `y` and `angle` that an entity's record is shown at in this frame; for nil, the world's.
function overlay.frame_of(record)
  if not record then return { x = 0, y = 0, angle = 0 } end
  local x, y, angle = interpolation.pose(record)
  return { x = x, y = y, angle = angle }
end

local function color_of(options)
  local r, g, b, a = 255, 255, 255, nil
  if options.color then r, g, b, a = validators.color.parse(options.color) end
  return { r, g, b, validators.alpha.parse(options.alpha) or a or 255 }
end

-- After the pose come the numbers of a piece's geometry.
local function add(kind, source, options, x, y, angle, ...)
  rows[#rows + 1] = layouts.Mark.pack {
    kind = kind, source = source, screen = options.screen, color = color_of(options), pose = { x, y, angle },
    layer = options.layer or math.huge, geometry = { ... },
  }
end

-- Marks belong to no world, and take the first one's scale.
local function in_units(pixels, options)
  return options.screen and pixels or pixels * scale.pixel(1)
end

local function width_of(options)
  return options.width or in_units(LINE_WIDTH, options)
end

local function stroke_of(options)
  return options.fill and 0 or width_of(options)
end

local function add_line(x1, y1, x2, y2, radius, options)
  local dx, dy = x2 - x1 + 0.0, y2 - y1 + 0.0
  local half_length = math.sqrt(dx * dx + dy * dy) / 2
  add(PAINT, 0, options, x1 + dx / 2, y1 + dy / 2, math.atan(dy, dx), 0, 0, half_length + radius, radius, 0, radius)
end

function overlay.line(x1, y1, x2, y2, options)
  add_line(x1, y1, x2, y2, width_of(options) / 2, options)
end

function overlay.rect(x, y, width, height, options)
  if width == 0 or height == 0 then return end
  add(PAINT, 0, options, x, y, options.angle or 0, stroke_of(options), 0, math.abs(width) / 2, math.abs(height) / 2, 0,
    options.radius)
end

function overlay.circle(x, y, radius, options)
  if radius > 0 then add(PAINT, 0, options, x, y, 0, stroke_of(options), 0, radius, radius, 0, radius) end
end

local function add_triangle(options, x1, y1, x2, y2, x3, y3)
  add(TRIANGLE, 0, options, x1, y1, 0, 0, 0, x2 - x1, y2 - y1, x3 - x1, y3 - y1)
end

local function add_edges(flat, radius, options)
  for at = 1, #flat, 2 do
    local after = (at + 1) % #flat + 1
    add_line(flat[at], flat[at + 1], flat[after], flat[after + 1], radius, options)
  end
end

-- A triangle's edges are hard. Hairlines smooth them, but would show through a colour that is not opaque.
local function smooth(flat, options)
  if color_of(options)[4] == 255 then add_edges(flat, 0, options) end
end

--- `flat` is { x1, y1, x2, y2, ... }.
function overlay.polygon(flat, options)
  if not options.fill then return add_edges(flat, width_of(options) / 2, options) end
  for _, x1, y1, x2, y2, x3, y3 in packing.rows(host.triangles(packing.pack(flat)), 6) do
    add_triangle(options, x1, y1, x2, y2, x3, y3)
  end
  smooth(flat, options)
end

--- Its tip is at x2, y2. The head of a short arrow shrinks to fit it.
function overlay.arrow(x1, y1, x2, y2, options)
  local dx, dy, width = x2 - x1 + 0.0, y2 - y1 + 0.0, width_of(options)
  local length = math.sqrt(dx * dx + dy * dy)
  if length == 0 then return end
  local share = math.min((options.size or HEAD_LENGTH * width) / length, 1)
  local x, y, side_x, side_y = x2 - dx * share, y2 - dy * share, -dy * share * HEAD_FLARE, dx * share * HEAD_FLARE
  if share < 1 then
    add(PAINT, 0, options, (x1 + x) / 2, (y1 + y) / 2, math.atan(dy, dx), 0, 0, length * (1 - share) / 2, width / 2)
  end
  local head = { x + side_x, y + side_y, x - side_x, y - side_y, x2, y2 }
  add_triangle(options, table.unpack(head))
  smooth(head, options)
end

--- `sprite` is a sprite's record.
function overlay.sprite(sprite, x, y, options)
  local fit = options.size and options.size / math.max(sprite.width, sprite.height) or 1
  local half = fit * (options.scale or 1) / 2
  add(SPRITE, sprite.key, options, x, y, options.angle or 0, 0, 0, sprite.width * (options.flip_x and -half or half),
    sprite.height * half)
end

local function text_size(options)
  return options.size or in_units(TEXT_SIZE, options)
end

--- `font` is the host's key for one; nil is the bundled one.
function overlay.text(text, x, y, options, font)
  add(TEXT, #texts, options, x, y, options.angle or 0, text_size(options), ALIGNMENTS[options.align or "left"],
    options.wrap, font)
  texts[#texts + 1] = text:gsub("\0", " ") .. "\0"
end

function overlay.measure(text, options, font)
  local size = text_size(options)
  local width, height = host.measure_text(text:gsub("\0", " "), font or 0, (options.wrap or math.huge) / size)
  return width * size, height * size
end

local DRAWING = setmetatable({}, {
  __close = function() state.drawing, state.random, draw_random = false, draw_random, state.random end,
})

--- Draws a frame. Gives its packed marks, its texts, each ended by a NUL, and the camera's x, y and zoom.
function overlay.draw(blend, poses)
  rows, texts = {}, {}
  state.drawing, state.random, draw_random = true, draw_random, state.random
  local _ <close> = DRAWING
  local _ <close> = interpolation.between(blend, poses)
  for _, paint in ipairs(painters) do paint() end
  local _ <close> = profiler.enter_phase "Draw"
  hooks.each("Draw")
  return table.concat(rows), table.concat(texts), camera.shaken_view()
end

return overlay
