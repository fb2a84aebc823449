-- A body's mass, moment of inertia and centre, from its shapes and its settings.
local geometry = require "physics.geometry"
local scale = require "physics.scale"

local mass = {}

local UNIT_AREA = 32 * 32 -- square pixels that weigh 1 at density 1
local UNIT_SPREAD = UNIT_AREA / 6 -- a body with no shape turns as that square would
local LEAST = 1e-9

local last = {} -- the last answer, which the next of a crowd can share

function mass.per_area(density)
  return density / UNIT_AREA
end

local function work_out(body, outlines)
  local pixel = scale.pixel(body.world)
  local total, x, y, second, shapes = 0, 0, 0, 0, body.shapes
  for index = 1, #shapes do
    local own = outlines and outlines[index] or geometry.outlines(shapes[index])
    for at = 1, #own do
      local area, centre_x, centre_y, spread = geometry.measure(own[at], pixel)
      local part = area / UNIT_AREA * (shapes[index].density or body.density)
      if part > 0 then
        local share, dx, dy = part / (total + part), centre_x - x, centre_y - y
        second = second + part * spread + total * share * (dx * dx + dy * dy)
        total, x, y = total + part, x + dx * share, y + dy * share
      end
    end
  end
  local weight = body.mass or total > 0 and math.max(total, LEAST * pixel * pixel) or 1
  local spread = total > 0 and second / total or UNIT_SPREAD
  local moment = body.rotinertia or math.max(weight * spread, LEAST * pixel * pixel * pixel * pixel)
  local is_as_last = last[1] == weight and last[2] == moment and last[3] == x and last[4] == y
  if not (is_as_last and math.type(last[1]) == math.type(weight) and math.type(last[2]) == math.type(moment)) then
    last = { weight, moment, x, y }
  end
  return last
end

--- Mass, moment, and the centre of mass in the body's frame. changes.reshaped forgets the cached answer.
--- `outlines` are those of each shape, if the caller has them.
function mass.of(body, outlines)
  local known = body._inertia or work_out(body, outlines)
  body._inertia = known
  return known[1], known[2], known[3], known[4]
end

function mass.can_turn(body)
  return not (body.fixed_rotation or body.follow_vector)
end

--- From the centre of mass to a world point.
function mass.lever(body, x, y)
  local _, _, centre_x, centre_y = mass.of(body)
  local cos, sin = math.cos(body.angle), math.sin(body.angle)
  return x - (body.x + centre_x * cos - centre_y * sin), y - (body.y + centre_x * sin + centre_y * cos)
end

return mass
