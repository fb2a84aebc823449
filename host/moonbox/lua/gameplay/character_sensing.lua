-- What a character stands on, and what is in its way. Up is +y, and a normal here points at the character.
local class = require "scripting.class"
local geometry = require "physics.geometry"
local groups = require "physics.groups"
local mass = require "physics.mass"
local scale = require "physics.scale"
local space = require "physics.space"
local state = require "core.state"

local sensing = {}

local cos, parts, rawget = math.cos, class.parts, rawget

local GRAZING <const> = 0.01 -- a normal with less than this along a direction is square to it
local SEATED = 0.25 -- pixels that feet are set into the ground, so that the two touch
local TOE_LENGTH, TOE_HEIGHT = 3, 2 -- pixels
local INSET = 0.05 -- pixels; a ray exactly on a side would meet the wall there

--- A character's setting, which a subclass may also give as a member. The object's __index would be far slower.
function sensing.setting(body, key)
  local value = rawget(body.object, key) or parts[body.class].lookup[key]
  return value and type(value) == "number" and value >= 0 and value <= 1e6 and value or body[key]
end

local function is_walkable(body, ny)
  return ny > 1 - 1e-6 or ny > GRAZING and ny >= cos(sensing.setting(body, "max_slope")) - 1e-6
end

--- The velocity of the other body's surface at a contact. Its record must be current.
function sensing.velocity_at(contact)
  local other = contact.other
  local belt = other.surface_speed
  local vx, vy = 0.0 + belt * contact.ny, 0.0 - belt * contact.nx
  if other.body_type == "static" then return vx, vy end
  local lever_x, lever_y = mass.lever(other, contact.x, contact.y)
  return vx + other.vx - other.spin * lever_y, vy + other.vy + other.spin * lever_x
end

-- Two faces that are too steep to stand on make level ground if together they bear weight, as those of a V do.
local function notch(contacts)
  for _, left in ipairs(contacts) do
    for _, right in ipairs(contacts) do
      if left.nx > 0 and right.nx < 0 and left.nx * right.ny - left.ny * right.nx > GRAZING then
        local flatter = left.ny > right.ny and left or right
        return { other = flatter.other, x = flatter.x, y = flatter.y, nx = 0.0, ny = 1.0 }
      end
    end
  end
end

--- Of several grounds, the one that rises most in the direction of travel; at a standstill, the flattest.
function sensing.choose(body, contacts, direction)
  local best, best_score = nil, -math.huge
  for index = 1, #contacts do
    local contact = contacts[index]
    local score = direction == 0 and contact.ny or -contact.nx * direction
    if score > best_score and is_walkable(body, contact.ny) then best, best_score = contact, score end
  end
  return best or contacts[2] and notch(contacts)
end

--- A wall, or a slope too steep to climb, that the character is up against.
function sensing.obstacle(body, contacts, direction)
  for index = 1, #contacts do
    local contact = contacts[index]
    if contact.nx * direction < -GRAZING and contact.ny > -GRAZING and contact.other.body_type ~= "dynamic"
      and not is_walkable(body, contact.ny) then
      return contact
    end
  end
end

--- What it has run into, if that turns motion along the ground into motion off it, as a cliff above a slope does.
function sensing.deflector(body, contacts, ground, direction)
  for _, contact in ipairs(contacts) do
    local along, away = contact.nx * ground.ny - contact.ny * ground.nx, contact.nx * ground.nx + contact.ny * ground.ny
    if along * direction < -GRAZING and away > GRAZING and not is_walkable(body, contact.ny) then return contact end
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

local function cast(body, x1, y1, x2, y2)
  local other, hit = space.cast(body.world, x1, y1, x2, y2, stops, body)
  if other then hit.other = other end
  return hit
end

--- How far a contact's point could go along a normal and still touch, or 0 if that is over `most`. Against a wall it
--- is left shallower than on the ground, so that the rays under its feet start in the open.
function sensing.depth(body, contact, nx, ny, most)
  local x, y = contact.x, contact.y
  local hit = cast(body, x + nx * most, y + ny * most, x, y)
  local overlap = (is_walkable(body, ny) and SEATED or INSET / 2) * scale.pixel(body.world)
  return hit and math.max((1 - hit.fraction) * most - overlap, 0) or 0
end

--- The highest ground under the feet, from `above` them to `below`, and the rise that would stand them on it.
function sensing.probe(body, above, below)
  if not body.shapes[1] or body.sensor then return nil end
  local left, feet, right = bounds(body)
  local pixel, best = scale.pixel(body.world), nil
  for _, x in ipairs { left + INSET * pixel, (left + right) / 2, right - INSET * pixel } do
    local hit = cast(body, x, feet + above, x, feet - below)
    if hit and (not best or hit.y > best.y) then best = hit end
  end
  if best and is_walkable(body, best.ny) then return best, best.y - SEATED * pixel - feet end
end

--- How far up a step just ahead is, if it is low enough and there is room to stand on it.
function sensing.step_ahead(body, direction, reach)
  if not body.shapes[1] then return nil end
  local left, feet, right, head = bounds(body)
  local pixel = scale.pixel(body.world)
  local x, top = direction > 0 and right + reach or left - reach, feet + sensing.setting(body, "step_height") + pixel
  local hit = cast(body, x, top, x, feet - (top - feet))
  if not (hit and is_walkable(body, hit.ny) and hit.y < top - pixel / 2) then return nil end
  local y = hit.y + SEATED * pixel
  if hit.y < feet and cast(body, (left + right) / 2, y, x, y) then return nil end -- it would come down on a ridge's tip
  local rise = math.max(hit.y - feet, 0)
  local first, last = direction > 0 and left + pixel or x, direction > 0 and x or right - pixel
  for _, other in ipairs(space.in_box(first, feet + rise + pixel, last, head + rise - pixel, body.world)) do
    if stops(other, body) and not other.one_way then return nil end
  end
  return rise
end

--- Whether a fixed deflector, too high to step on, is at its toes. It can stand against one without a contact.
function sensing.is_at_cliff(body, ground, direction)
  if not body.shapes[1] then return false end
  local left, feet, right = bounds(body)
  local pixel = scale.pixel(body.world)
  local x, y, reach = direction > 0 and right or left, feet + TOE_HEIGHT * pixel, direction * TOE_LENGTH * pixel
  local hit = cast(body, x - reach, y, x + reach, y)
  if not hit or hit.other.one_way or hit.other.body_type == "dynamic" then return false end
  return sensing.deflector(body, { hit }, ground, direction) ~= nil
    and not sensing.step_ahead(body, direction, (hit.x - x) * direction + pixel)
end

return sensing
