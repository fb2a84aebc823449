-- What a character stands on, and what is in its way. Up is +y, and a normal here points at the character.
local class = require "scripting.class"
local geometry = require "physics.geometry"
local groups = require "physics.groups"
local mass = require "physics.mass"
local space = require "physics.space"
local state = require "core.state"

local sensing = {}

local cos, parts, rawget = math.cos, class.parts, rawget

local SEATED = 0.25 -- pixels that feet are set into the ground, so that the two touch
local INSET = 0.05 -- pixels; a ray exactly on a side would meet the wall there

--- A character's setting, which a subclass may also give as a member. The object's __index would be far slower.
function sensing.setting(body, key)
  local value = rawget(body.object, key) or parts[body.class].lookup[key]
  return value and type(value) == "number" and value >= 0 and value <= 1e6 and value or body[key]
end

function sensing.is_walkable(body, ny)
  return ny > 0.01 and ny >= cos(sensing.setting(body, "max_slope")) - 1e-6
end

--- The velocity of a body's material at a world point. Its record must be current.
function sensing.velocity_at(record, x, y)
  if record.body_type == "static" then return 0.0, 0.0 end
  local lever_x, lever_y = mass.lever(record, x, y)
  return record.vx - record.spin * lever_y, record.vy + record.spin * lever_x
end

--- Of several grounds, the one that rises most in the direction of travel; at a standstill, the flattest.
function sensing.choose(body, contacts, direction)
  local best, best_score = nil, -math.huge
  for index = 1, #contacts do
    local contact = contacts[index]
    local score = direction == 0 and contact.ny or -contact.nx * direction
    if score > best_score and sensing.is_walkable(body, contact.ny) then best, best_score = contact, score end
  end
  return best
end

--- A wall, or a slope too steep to climb, that the character is up against.
function sensing.obstacle(body, contacts, direction)
  for index = 1, #contacts do
    local contact = contacts[index]
    local opposes = contact.nx * direction < -0.01 and contact.ny > -0.01
    if opposes and contact.other.body_type ~= "dynamic" and not sensing.is_walkable(body, contact.ny) then
      return contact
    end
  end
end

local function bounds(body)
  local left, bottom, right, top = geometry.bounds(body.shapes)
  local margin = body.margin
  return body.x + left - margin, body.y + bottom - margin, body.x + right + margin, body.y + top + margin
end

local function stops(other, body)
  return other ~= body and not other.sensor and groups.collide(state.worlds[body.world], body.group, other.group)
end

local function cast_down(body, x, from, to)
  local other, hit = space.cast(body.world, x, from, x, to, stops, body)
  if other then hit.other = other end
  return hit
end

--- The highest ground under the feet, from `above` them to `below`, and the rise that would stand them on it.
function sensing.probe(body, above, below)
  if not body.shapes[1] or body.sensor then return nil end
  local left, feet, right = bounds(body)
  local best
  for _, x in ipairs { left + INSET, (left + right) / 2, right - INSET } do
    local hit = cast_down(body, x, feet + above, feet - below)
    if hit and (not best or hit.y > best.y) then best = hit end
  end
  if best and sensing.is_walkable(body, best.ny) then return best, best.y - SEATED - feet end
end

--- How far up a step just ahead is, if it is low enough and there is room to stand on it.
function sensing.step_ahead(body, direction, reach)
  if not body.shapes[1] then return nil end
  local left, feet, right, head = bounds(body)
  local x, top = direction > 0 and right + reach or left - reach, feet + sensing.setting(body, "step_height") + 1
  local hit = cast_down(body, x, top, feet - (top - feet))
  if not (hit and sensing.is_walkable(body, hit.ny) and hit.y < top - 0.5) then return nil end
  local rise = math.max(hit.y - feet, 0)
  local first, last = direction > 0 and left + 1 or x, direction > 0 and x or right - 1
  for _, other in ipairs(space.in_box(first, top, last, head + rise - 1, body.world)) do
    if stops(other, body) and not other.one_way then return nil end
  end
  return rise
end

return sensing
