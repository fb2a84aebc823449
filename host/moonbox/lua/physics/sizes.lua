-- Warns of a world whose bodies are far too small for its scale, as those of a scene in metres are.
local fault = require "core.fault"
local geometry = require "physics.geometry"
local records = require "entities.records"
local scale = require "physics.scale"
local state = require "core.state"

local sizes = {}

local TINY, LARGE = 2, 16 -- pixels across

local is_due = false

local function is_mover(record)
  return record.shapes and record.shapes[1] and record.body_type == "dynamic"
end

--- Call for each entity that crosses. A world is judged once, by the first dynamic bodies that it steps.
function sizes.note(record)
  is_due = is_due or not state.worlds[record.world]._is_sized and is_mover(record)
end

function sizes.check()
  if not is_due then return end
  is_due = false
  local votes = {} -- by world: its tiny bodies less its others
  for _, record in ipairs(records.living()) do
    if record.spawned and is_mover(record) and not state.worlds[record.world]._is_sized then
      local left, bottom, right, top = geometry.bounds(record.shapes)
      local width = math.max(right - left, top - bottom) / scale.pixel(record.world)
      votes[record.world] = (votes[record.world] or 0) + (width < TINY and 1 or width < LARGE and -1 or -math.huge)
    end
  end
  for number, world in ipairs(state.worlds) do
    world._is_sized = world._is_sized or votes[number] and true
    if (votes[number] or 0) > 0 then
      fault.warn("metre", "most bodies of world %d are under %g units across, and a metre is %g, so they will sink and "
        .. "sleep too soon. If they are in metres, call Worlds[%d]:SetMetre(1).", number, TINY * scale.pixel(number),
        world.metre, number)
    end
  end
end

return sizes
