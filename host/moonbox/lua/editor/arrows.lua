-- Labelled arrows for a body's velocity and for each force on it.
local anchors = require "physics.anchors"
local loads = require "editor.loads"
local mass = require "physics.mass"
local motion = require "entities.motion"
local overlay = require "render.overlay"
local tables = require "core.tables"

local arrows = {}

arrows.LOOK_AHEAD = 0.15 -- seconds of travel that a velocity's arrow shows

local WEIGHT, LONGEST, SHORTEST = 70, 180, 2 -- pixels, of an arrow
local TEXT_SIZE = 12
local MOST_ARROWS = 24 -- the strongest
local COLORS = {
  velocity = "#ffffff", gravity = "#c9a0ff", applied = "#ffd166", drag = "#aab4cc", buoyancy = "#6cc4ff",
  contact = "#7dffa0", friction = "#ff7a59", joint = "#ff9de2",
}

local function figure(size)
  return (size < 100 and "%.3g" or size < 1e7 and "%.0f" or "%.2e"):format(size)
end

-- Beyond the tip, and then up or down until it is clear of the tips and labels that are there.
local function label(text, x, y, dx, dy, color, pixel, placed)
  local style = { color = color, size = TEXT_SIZE * pixel, align = "center" }
  local width, height = overlay.measure(text, style) + 6 * pixel, (TEXT_SIZE + 4) * pixel
  local length = math.sqrt(dx * dx + dy * dy)
  x, y = x + dx / length * (width + height) / 2, y + dy / length * height * 0.8
  local index = 1
  while placed[index] do
    local other = placed[index]
    local overlaps = math.abs(other.x - x) < (other.width + width) / 2 and math.abs(other.y - y) < height * 0.99
    if overlaps then y = other.y + (dy < 0 and -height or height) end
    index = overlaps and 1 or index + 1
  end
  placed[#placed + 1] = { x = x, y = y, width = width }
  overlay.rect(x, y, width, height, { color = "#11141fc0", fill = true, radius = 3 * pixel })
  overlay.text(text, x, y, style)
end

-- All forces have one scale. It is set by the weight, until some force would then be too long.
local function forces_on(body, frame, pixel)
  local forces = loads.on(body)
  for index, force in ipairs(forces) do
    force.size, force.index = math.sqrt(force.fx ^ 2 + force.fy ^ 2), index
    force.x, force.y = frame.x + force.x, frame.y + force.y
  end
  local weight = forces[1] and forces[1].size
  table.sort(forces, function(a, b) return a.size > b.size or a.size == b.size and a.index < b.index end)
  local scale = weight and math.min(WEIGHT / (weight > 0 and weight or forces[1].size), LONGEST / forces[1].size)
  for index = #forces, 1, -1 do
    local force = forces[index]
    force.dx, force.dy = force.fx * scale * pixel, force.fy * scale * pixel
    if index > MOST_ARROWS or force.size == 0 or force.size * scale < SHORTEST then forces[index] = nil end
  end
  table.sort(forces, function(a, b) return a.index < b.index end)
  return forces
end

--- `pixel` is the window's, in world units.
function arrows.paint(body, pixel)
  if not (body.shapes and body.spawned) then return end
  local frame = overlay.frame_of(body)
  local all, speed = forces_on(body, frame, pixel), math.sqrt(motion.current(body).vx ^ 2 + body.vy ^ 2)
  local seconds = math.min(arrows.LOOK_AHEAD, LONGEST * pixel / speed)
  if speed * seconds >= SHORTEST * pixel then
    local x, y = anchors.to_world(frame, { select(3, mass.of(body)) })
    all[#all + 1] = {
      kind = "velocity", title = "velocity", size = speed, x = x, y = y, dx = body.vx * seconds, dy = body.vy * seconds,
    }
  end
  for _, each in ipairs(all) do
    local x, y = each.x + each.dx, each.y + each.dy
    overlay.arrow(each.x, each.y, x, y, { color = "#11141f", width = 4.5 * pixel, size = 13 * pixel })
    overlay.arrow(each.x, each.y, x, y, { color = COLORS[each.kind], width = 2.5 * pixel, size = 11 * pixel })
  end
  local placed = tables.map(all, function(each) return { x = each.x + each.dx, y = each.y + each.dy, width = 0 } end)
  for _, each in ipairs(all) do
    local text = ("%s %s"):format(each.title:sub(1, 40), figure(each.size))
    label(text, each.x + each.dx, each.y + each.dy, each.dx, each.dy, COLORS[each.kind], pixel, placed)
  end
end

return arrows
