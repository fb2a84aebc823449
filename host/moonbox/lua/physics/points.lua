-- Lists of points, as scripts give them and as records keep them: { x1, y1, x2, y2, ... }.
local host = require "core.host"
local packing = require "core.packing"
local validators = require "scripting.validators"

local points = {}

local MOST_DRAWN = 10000 -- corners of one mark

local function flatten(list)
  if type(list) ~= "table" then return nil end
  local flat = {}
  if type(list[1]) == "number" then -- as LÖVE takes them
    for at = 1, rawlen(list), 2 do
      flat[at], flat[at + 1] = validators.vector.parse(list[at], list[at + 1])
      if not flat[at] then return nil end
    end
    return flat
  end
  for index = 1, rawlen(list) do
    flat[2 * index - 1], flat[2 * index] = validators.vector.parse(list[index])
    if not flat[2 * index] then return nil end
  end
  return flat
end

--- As a script reads them.
function points.paired(flat)
  local list = {}
  for at = 1, #flat, 2 do list[#list + 1] = { flat[at], flat[at + 1] } end
  return list
end

--- A polygon's convex parts, each a flat list; or nil and what is wrong with it.
function points.convex_parts(flat)
  local packed, problem = host.convex_parts(packing.pack(flat))
  if not packed then return nil, problem end
  local parts = {}
  for _, index, x, y in packing.rows(packed, 3) do
    local part = parts[index] or {}
    parts[index], part[#part + 1], part[#part + 2] = part, x, y
  end
  return parts
end

points.POLYGON = {
  needs = "three or more points, {{x, y}, ...}, in order round an outline that does not cross itself",
  type = { takes = "number[][]|number[]", gives = "number[][]" },
  parse = function(list)
    local flat = flatten(list)
    return flat and points.convex_parts(flat) and flat or nil
  end,
  limits = function(list)
    local flat = flatten(list)
    return flat and (" (%s)"):format(select(2, points.convex_parts(flat)))
  end,
}

points.OUTLINE = {
  needs = ("from 3 to %d points, {{x, y}, ...}"):format(MOST_DRAWN),
  parse = function(list)
    local flat = flatten(list)
    return flat and flat[6] and #flat <= 2 * MOST_DRAWN and flat or nil
  end,
}

points.CHAIN = {
  needs = "two or more different points, {{x, y}, ...}",
  type = { takes = "number[][]|number[]", gives = "number[][]" },
  parse = function(list)
    local flat = flatten(list) or {}
    for at = 3, #flat, 2 do
      if flat[at] ~= flat[1] or flat[at + 1] ~= flat[2] then return flat end
    end
  end,
}

return points
