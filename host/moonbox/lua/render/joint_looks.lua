-- Draws joints over the sprites.
local anchors = require "physics.anchors"
local joints = require "physics.joints"
local layouts = require "core.layouts"
local overlay = require "render.overlay"
local scale = require "physics.scale"

local LINE, FAINT = { color = "#e8dcc0" }, { color = "#e8dcc0", alpha = 130 }
local PIN, PIN_HOLE = { color = "#e8dcc0", fill = true }, { color = "#39405a", fill = true }
local COILS, COIL_WIDTH = 12, 5
local ROPE_PIECES = 12
local RAIL = 40 -- pixels each way, for one with no limits

local pixel -- in the world of the joint that is being drawn

local function pin(x, y)
  overlay.circle(x, y, 3.5 * pixel, PIN)
  overlay.circle(x, y, 1.5 * pixel, PIN_HOLE)
end

--- A line through `pieces` + 1 points, each moved from the straight by `swerve(index)`.
local function strand(x1, y1, x2, y2, pieces, swerve)
  local last_x, last_y = x1, y1
  for index = 1, pieces do
    local dx, dy = 0, 0
    if index < pieces then dx, dy = swerve(index) end
    local x, y = x1 + (x2 - x1) * index / pieces + dx, y1 + (y2 - y1) * index / pieces + dy
    overlay.line(last_x, last_y, x, y, LINE)
    last_x, last_y = x, y
  end
end

local DRAW = {}

function DRAW.distance(_, x1, y1, x2, y2)
  overlay.line(x1, y1, x2, y2, LINE)
end

function DRAW.rope(joint, x1, y1, x2, y2)
  local slack = (joint.length or joint.span) ^ 2 - (x2 - x1) ^ 2 - (y2 - y1) ^ 2
  local sag = 0.45 * math.sqrt(math.max(slack, 0)) -- near enough a hanging rope's
  strand(x1, y1, x2, y2, sag > pixel and ROPE_PIECES or 1, function(index)
    return 0, -4 * sag * index * (ROPE_PIECES - index) / ROPE_PIECES ^ 2
  end)
end

function DRAW.spring(_, x1, y1, x2, y2)
  local across = math.atan(y2 - y1, x2 - x1) + math.pi / 2
  strand(x1, y1, x2, y2, COILS, function(index)
    local side = (index % 2 == 0 and COIL_WIDTH or -COIL_WIDTH) * pixel
    return side * math.cos(across), side * math.sin(across)
  end)
end

function DRAW.slider(joint, x1, y1, x2, y2, other)
  local dx, dy = anchors.to_world({ x = 0, y = 0, angle = other.angle }, joint.axis)
  local travel = (x1 - x2) * dx + (y1 - y2) * dy
  local low, high = joint.low or math.min(travel, -RAIL * pixel), joint.high or math.max(travel, RAIL * pixel)
  overlay.line(x2 + dx * low, y2 + dy * low, x2 + dx * high, y2 + dy * high, FAINT)
end

function DRAW.wheel(joint, x1, y1, _, _, other)
  local dx, dy = anchors.to_world({ x = 0, y = 0, angle = other.angle }, joint.axis)
  local x, y = anchors.to_world(other, joint.other_anchor)
  DRAW.spring(joint, x1, y1, x + dx * RAIL * 0.75 * pixel, y + dy * RAIL * 0.75 * pixel)
end

function DRAW.pulley(joint, x1, y1, x2, y2)
  local own, other = joint.wheel, joint.other_wheel
  overlay.line(x1, y1, own[1], own[2], LINE)
  overlay.line(own[1], own[2], other[1], other[2], LINE)
  overlay.line(other[1], other[2], x2, y2, LINE)
  for _, wheel in ipairs { own, other } do
    overlay.circle(wheel[1], wheel[2], layouts.PULLEY_RADIUS * pixel, LINE)
    pin(wheel[1], wheel[2])
  end
end

function DRAW.gear(_, x1, y1, x2, y2)
  overlay.line(x1, y1, x2, y2, FAINT)
end

function DRAW.motor(_, x, y)
  overlay.circle(x, y, 7 * pixel, FAINT)
end

local HAS_TWO_PINS = { distance = true, rope = true, spring = true, gear = true, pulley = true }

local function draw(joint, other_record)
  pixel = scale.pixel(joint.owner.world)
  LINE.width, FAINT.width = 2 * pixel, 1.5 * pixel
  local other = overlay.frame_of(other_record)
  local x1, y1 = anchors.to_world(overlay.frame_of(joint.owner), joint.anchor)
  local x2, y2 = anchors.to_world(other, joint.other_anchor)
  if DRAW[joint.joint] then DRAW[joint.joint](joint, x1, y1, x2, y2, other) end
  pin(x1, y1)
  if HAS_TWO_PINS[joint.joint] then pin(x2, y2) end
end

overlay.on_frame(function()
  for joint in joints.linked:each() do
    local other = anchors.other(joint)
    if joint.visible ~= false and joint.owner.spawned and (not other or other.spawned) then draw(joint, other) end
  end
end)
