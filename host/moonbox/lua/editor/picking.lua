-- What a click at a world point means.
local camera = require "render.camera"
local motion = require "entities.motion"
local space = require "physics.space"
local state = require "core.state"

local picking = {}

local BACKDROP = 1 / 2 -- of the window; a larger sprite with no body is selected in the hierarchy only

-- Seen before unseen, loose before fixed, then as drawn.
local function is_before(a, b)
  if a.visible ~= b.visible then return a.visible end
  if (a.body_type == "dynamic") ~= (b.body_type == "dynamic") then return a.body_type == "dynamic" end
  if a.layer ~= b.layer then return a.layer > b.layer end
  return a.order > b.order
end

--- The records of the bodies at a point, or else within `reach` of it, the likeliest first.
function picking.bodies(x, y, reach)
  local found = space.at(x, y)
  if not found[1] then found = space.near(x, y, reach) end
  table.sort(found, is_before)
  return found
end

--- The width and height of an entity that has no shape; 0 if it has no sprite either.
function picking.extent(record)
  local sprite = state.records[record.sprite]
  if not sprite then return 0, 0 end
  local across, up = math.abs(record.stretch_x or 1), math.abs(record.stretch_y or 1)
  return sprite.width * record.scale * across, sprite.height * record.scale * up
end

local function covers(record, x, y, reach)
  local width, height = picking.extent(record)
  local offset_x, offset_y = camera.parallax_offset(record)
  local dx, dy = x - motion.current(record).x - offset_x, y - record.y - offset_y
  local cos, sin = math.cos(record.angle), math.sin(record.angle)
  return math.abs(dx * cos + dy * sin) <= math.max(width / 2, 3 * reach)
    and math.abs(dy * cos - dx * sin) <= math.max(height / 2, 3 * reach)
end

--- A body, or else the smallest entity without shapes.
function picking.entity(x, y, reach, selected)
  local best, least = picking.bodies(x, y, reach)[1], math.huge
  if best then return best end
  local half_width, half_height = camera.middle()
  local backdrop = BACKDROP * 4 * half_width * half_height
  for _, record in ipairs(state.entities) do
    if record.spawned and not record.removed_at and not (record.shapes and record.shapes[1]) then
      local width, height = picking.extent(record)
      local area = width * height
      if area <= least and (area < backdrop or record == selected) and covers(record, x, y, reach) then
        best, least = record, area
      end
    end
  end
  return best
end

return picking
