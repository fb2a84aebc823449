-- The overlays, and the outlines of what is selected, matched or in trouble.
local anchors = require "physics.anchors"
local arrows = require "editor.arrows"
local camera = require "render.camera"
local documents = require "tilemap.documents"
local geometry = require "physics.geometry"
local grab = require "editor.grab"
local hierarchy = require "editor.hierarchy"
local hooks = require "entities.hooks"
local interpolation = require "render.interpolation"
local joints = require "physics.joints"
local mass = require "physics.mass"
local motion = require "entities.motion"
local overlay = require "render.overlay"
local picking = require "editor.picking"
local selection = require "console.selection"
local solids = require "tilemap.solids"
local space = require "physics.space"
local state = require "core.state"

local painting = {}

local MOST_BODIES = 1000 -- that one frame marks; zooming in shows the rest
local LOOK_AHEAD = arrows.LOOK_AHEAD
local COLORS = {
  selected = "#ffd166", matched = "#4de1ff", suspended = "#ff5555", dynamic = "#7dffa0", static = "#aab4cc",
  kinematic = "#c9a0ff", asleep = "#5b7cff", contact = "#ff7a59", joint = "#ff9de2", plain = "#ffffff",
  earlier = "#ffd16666", ghost = "#4de1ff", faint_ghost = "#4de1ff80",
}
local NONE = {}

local frame_of = overlay.frame_of

local view -- for the next frame only: the overlays that are on, and { left, bottom, right, top, pixel, line }

local function pen(color, pixels, fill)
  return { color = COLORS[color], width = pixels * view.pixel, fill = fill }
end

local function trace_box(x, y, width, height, angle, radius, style)
  style.angle, style.radius = angle, radius
  overlay.rect(x, y, width + 2 * radius, height + 2 * radius, style)
end

local function trace_outline(frame, outline, margin, style)
  local x, y = anchors.to_world(frame, { outline[#outline - 1], outline[#outline] })
  local radius = outline.radius + margin
  if #outline == 2 then return overlay.circle(x, y, radius, style) end
  for at = 1, #outline == 4 and 1 or #outline, 2 do
    local to_x, to_y = anchors.to_world(frame, { outline[at], outline[at + 1] })
    if #outline == 4 and radius > view.pixel then
      local dx, dy = to_x - x, to_y - y
      trace_box(x + dx / 2, y + dy / 2, math.sqrt(dx * dx + dy * dy), 0, math.atan(dy, dx), radius, style)
    else
      overlay.line(x, y, to_x, to_y, style)
    end
    x, y = to_x, to_y
  end
end

local function trace(record, style, pose)
  local frame, shapes = pose or frame_of(record), record.shapes or NONE
  for _, shape in ipairs(shapes) do
    if shape.kind == "box" then
      local x, y = anchors.to_world(frame, { shape.offset_x, shape.offset_y })
      trace_box(x, y, geometry.width(shape), geometry.height(shape), frame.angle + shape.angle, record.margin, style)
    else
      for _, outline in ipairs(geometry.outlines(shape)) do trace_outline(frame, outline, record.margin, style) end
    end
  end
  if record.map_text then
    local map = documents.of(record)
    local width, height = map.columns * map.cell[1] * record.scale, map.rows * map.cell[2] * record.scale
    local x, y = anchors.to_world(frame, { width / 2, height / 2 })
    return trace_box(x, y, width, height, frame.angle, 0, style)
  end
  if shapes[1] then return end
  local width, height = picking.extent(record)
  local least = 16 * view.pixel
  local dx, dy = camera.parallax_offset(record)
  trace_box(frame.x + dx, frame.y + dy, math.max(width, least), math.max(height, least), frame.angle, 0, style)
end

local function trace_tiles(record, style)
  local frame = frame_of(record)
  local middle = anchors.to_local(frame, { (view.left + view.right) / 2, (view.bottom + view.top) / 2 })
  for _, outline in ipairs(solids.near(record, middle[1], middle[2], (view.right - view.left) / 2)) do
    trace_outline(frame, outline, record.margin, style)
  end
end

local function centre_of(body)
  return anchors.to_world(frame_of(body), { select(3, mass.of(body)) })
end

local FOR_BODIES = {
  { "shapes", function(body) (body.map_text and trace_tiles or trace)(body, pen(body.body_type, 1.5)) end },
  { "sleepers", function(body)
    if space.is_sleeping(body) then trace(body, pen("asleep", 4)) end
  end },
  { "velocities", function(body)
    local x, y = centre_of(body)
    local vx, vy = motion.current(body).vx, body.vy
    if vx * vx + vy * vy > 1 then overlay.arrow(x, y, x + vx * LOOK_AHEAD, y + vy * LOOK_AHEAD, pen("plain", 1.5)) end
  end },
  { "centres", function(body)
    local x, y = centre_of(body)
    overlay.circle(x, y, 2.5 * view.pixel, pen("plain", 0, true))
  end },
  { "contacts", function(body)
    for _, at in ipairs(body.body_type == "dynamic" and space.contacts({ body })[1] or NONE) do
      overlay.circle(at.x, at.y, 3 * view.pixel, pen("contact", 0, true))
      overlay.line(at.x, at.y, at.x + at.nx * 12 * view.pixel, at.y + at.ny * 12 * view.pixel, pen("contact", 1.5))
    end
  end },
}

local function tie(color, x1, y1, x2, y2)
  overlay.line(x1, y1, x2, y2, pen(color, 1.5))
  overlay.circle(x1, y1, 4 * view.pixel, pen(color, 0, true))
  overlay.circle(x2, y2, 6 * view.pixel, pen(color, 1.5))
end

-- Of a crowd, those whose centres show.
local function in_sight(entities)
  local found, is_crowd = {}, #entities > MOST_BODIES
  for _, record in ipairs(entities) do
    if #found == MOST_BODIES then break end
    if not record.removed_at then
      local x, y = interpolation.pose(record)
      local shows = not is_crowd or record.map_text
        or x > view.left and x < view.right and y > view.bottom and y < view.top
      found[#found + 1] = shows and record or nil
    end
  end
  return found
end

local function paint_bodies()
  local entities
  for _, entry in ipairs(FOR_BODIES) do
    if view[entry[1]] then
      entities = entities or in_sight(state.entities)
      for _, record in ipairs(entities) do
        if record.shapes and record.spawned then entry[2](record) end
      end
    end
  end
end

local function paint_joints()
  for joint in joints.linked:each() do
    local x, y = anchors.to_world(frame_of(joint.owner), joint.anchor)
    tie("joint", x, y, anchors.to_world(frame_of(anchors.other(joint)), joint.other_anchor))
  end
end

local function trace_all(entities, style)
  for _, record in ipairs(in_sight(entities)) do trace(record, style) end
end

local function in_trouble()
  local entities = {}
  for record in next, hooks.suspended do entities[#entities + 1] = record.id and record or record.owner end
  return entities
end

-- What is being drawn: two corners of a box, a centre and a point of a circle, or a polygon's corners so far.
local function paint_sketch(kind, x1, y1, x2, y2)
  local style, numbers = pen("selected", 2), view.sketch
  if kind == "box" then return overlay.rect((x1 + x2) / 2, (y1 + y2) / 2, x2 - x1, y2 - y1, style) end
  if kind == "circle" then return overlay.circle(x1, y1, math.sqrt((x2 - x1) ^ 2 + (y2 - y1) ^ 2), style) end
  overlay.circle(x1, y1, 6 * view.pixel, style)
  for at = 2, #numbers - 3, 2 do overlay.line(numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3], style) end
end

local paint_futures

--- `paint(record, pen, outline)` draws more about the selection.
function painting.on_selection(paint)
  paint_futures = paint
end

local function paint_hand()
  if view.sketch then paint_sketch(table.unpack(view.sketch, 1, 5)) end
  if selection.record() and paint_futures then paint_futures(selection.record(), pen, trace) end
  if selection.record() then trace(selection.record(), pen("selected", 2.5)) end
  if selection.record() and view.arrows then arrows.paint(selection.record(), view.pixel) end
  if view.line then tie("selected", table.unpack(view.line)) end
  local body, anchor, x, y = grab.held()
  if not body then return end
  local from_x, from_y = anchors.to_world(frame_of(body), anchor)
  tie("selected", from_x, from_y, x, y)
end

function painting.prepare(wanted)
  view = wanted
end

overlay.on_frame(function()
  if not view then return end
  paint_bodies()
  if view.joints then paint_joints() end
  if view.matches then trace_all(hierarchy.matches, pen("matched", 2.5)) end
  trace_all(in_trouble(), pen("suspended", 4))
  paint_hand()
  view = nil
end)

return painting
