-- Paused worlds. A world runs the whole of a tick or none of it, so that it goes on as if it had never stopped.
--
-- Its `paused` is what a script asked for, `standing` is whether it sits out the tick that is running or ran last, and
-- `ticks_paused` is how many it has sat out.
local changes = require "entities.changes"
local records = require "entities.records"
local state = require "core.state"

local pausing = {}

pausing.is_any = false -- whether `holds` may be true of any entity, which spares a crowd from asking

local observers = {}

--- Whether an entity's world sits out the tick that is running, or ran last.
function pausing.holds(entity)
  local world = state.worlds[entity.world]
  return world and world.standing
end

--- How many ticks an entity's world has run: Sim.Tick, without those that it was paused for.
function pausing.ticks(entity)
  return state.tick - state.worlds[entity.world].ticks_paused
end

--- For a module to call as it loads. `react` gets each entity for which `holds` may have changed.
function pausing.on_change(react)
  table.insert(observers, react)
end

--- Call when an entity has moved to another world.
function pausing.review(entity)
  for index = 1, #observers do observers[index](entity) end
end

--- Call before the tick's number rises.
function pausing.before_tick()
  local worlds, is_any, switched = state.worlds, false, nil
  for number = 1, #worlds do
    local world = worlds[number]
    if world.paused ~= world.standing then
      switched = switched or {}
      world.standing, switched[number] = world.paused or nil, true
      changes.world_changed(world)
    end
    if world.paused then is_any, world.ticks_paused = true, world.ticks_paused + 1 end
  end
  pausing.is_any = is_any
  if not switched then return end
  for _, entity in ipairs(records.living()) do
    if switched[entity.world] then pausing.review(entity) end
  end
end

return pausing
