-- The places that the entities with a TrailComponent have been in, one for each tick. sim/trails.py draws them.
local anchors = require "physics.anchors"
local components = require "entities.components"
local effects = require "render.effects"
local layouts = require "core.layouts"
local logs = require "render.logs"
local motion = require "entities.motion"
local pausing = require "entities.pausing"
local records = require "entities.records"
local roster = require "core.roster"
local scale = require "physics.scale"
local state = require "core.state"

local trails = {}

trails.DEFAULTS = { seconds = 2, color = { 255, 255, 255, 255 }, offset = { 0, 0 } }
local setting = effects.reader(trails.DEFAULTS)
local WIDTH = 2 -- pixels
local POINT = 16 -- bytes

records.declare(components.COMPONENT, { kept = "path" })

trails.active = roster.new() -- of components

local function ticks_of(trail)
  return math.ceil(setting(trail, "seconds") / state.DT)
end

local function place_of(trail)
  return string.pack("dd", anchors.to_world(motion.current(trail.owner), setting(trail, "offset")))
end

function trails.is_sound(trail)
  return trail.path == nil or logs.is_sound(trail.path, POINT // 8)
end

--- Ends a tick.
function trails.advance()
  if not next(trails.active.members) then return end
  for trail in trails.active:each() do
    if trail.owner.spawned and not (pausing.is_any and pausing.holds(trail.owner)) then
      local path = trail.path or {}
      trail.path = path
      if logs.append(path, place_of(trail)) then
        while (#path - 2) * #path[1] > ticks_of(trail) * POINT do table.remove(path, 1) end
      end
    end
  end
end

--- For sim/trails.py, both packed: a layouts.Trail for each, and their points. Nothing, if there are none.
function trails.take(blend)
  local heads, paths = {}, {}
  for trail in trails.active:each() do
    local entity, ticks = trail.owner, ticks_of(trail)
    if trail.path and entity.visible then
      local path = table.concat(trail.path):sub(-(ticks + 1) * POINT)
      paths[#paths + 1], heads[#heads + 1] = path, layouts.Trail.pack {
        points = #path // POINT, ticks = ticks, blend = pausing.holds(entity) and 1 or blend, layer = entity.layer,
        order = entity.order, width = setting(trail, "width") or WIDTH * scale.pixel(entity.world),
        color = setting(trail, "color"),
      }
    end
  end
  if heads[1] then return table.concat(heads), table.concat(paths) end
end

return trails
