-- What is drawn over the sprites, afresh in each frame, as marks. Nothing here is checked:
-- draw.lua does that for scripts, and lists the options.
local camera = require "render.camera"
local hooks = require "entities.hooks"
local interpolation = require "render.interpolation"
local layouts = require "core.layouts"
local profiler = require "core.profiler"
local scale = require "physics.scale"
local state = require "core.state"
local validators = require "scripting.validators"

local overlay = {}

local SPRITE, PAINT, TEXT = layouts.Kind.SPRITE, layouts.Kind.PAINT, layouts.Kind.TEXT
local ALIGNMENTS = { left = 0, center = 0.5, right = 1 }
local LINE_WIDTH, TEXT_SIZE = 2, 20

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

local function add(kind, source, options, x, y, angle, half_width, half_height, corner, stroke)
  local r, g, b, a = 255, 255, 255, nil
  if options.color then r, g, b, a = validators.color.parse(options.color) end
  a = validators.alpha.parse(options.alpha) or a
  rows[#rows + 1] = layouts.Mark.pack {
    kind = kind, source = source, screen = options.screen, color = { r, g, b, a or 255 },
    pose = { x, y, angle }, half_size = { half_width, half_height }, corner = corner, stroke = stroke,
  }
end

-- Marks belong to no world, and take the first one's scale.
local function in_units(pixels, options)
  return options.screen and pixels or pixels * scale.pixel(1)
end

local function stroke_of(options)
  return options.fill and 0 or options.width or in_units(LINE_WIDTH, options)
end

function overlay.line(x1, y1, x2, y2, options)
  local dx, dy, radius = x2 - x1 + 0.0, y2 - y1 + 0.0, (options.width or in_units(LINE_WIDTH, options)) / 2
  local half_length = math.sqrt(dx * dx + dy * dy) / 2
  add(PAINT, 0, options, x1 + dx / 2, y1 + dy / 2, math.atan(dy, dx), half_length + radius, radius, radius, 0)
end

function overlay.rect(x, y, width, height, options)
  if width == 0 or height == 0 then return end
  add(PAINT, 0, options, x, y, options.angle or 0, math.abs(width) / 2, math.abs(height) / 2, options.radius or 0,
    stroke_of(options))
end

function overlay.circle(x, y, radius, options)
  if radius > 0 then add(PAINT, 0, options, x, y, 0, radius, radius, radius, stroke_of(options)) end
end

--- `sprite` is a sprite's record.
function overlay.sprite(sprite, x, y, options)
  local fit = options.size and options.size / math.max(sprite.width, sprite.height) or 1
  local half = fit * (options.scale or 1) / 2
  add(SPRITE, sprite.key, options, x, y, options.angle or 0, sprite.width * (options.flip_x and -half or half),
    sprite.height * half, 0, 0)
end

function overlay.text(text, x, y, options)
  add(TEXT, #texts, options, x, y, options.angle or 0, ALIGNMENTS[options.align or "left"],
    options.size or in_units(TEXT_SIZE, options), 0, 0)
  texts[#texts + 1] = text:gsub("\0", " ") .. "\0"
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
  return table.concat(rows), table.concat(texts), camera.view()
end

return overlay
