-- The engine's own work in each tick, by the phase that tick.lua runs it in.
local phases = {}

local work = { input = {}, before_step = {}, after_step = {} }

--- For a module to call as it loads. `step` gets the tick's length.
---@param phase "input"|"before_step"|"after_step"
function phases.on(phase, step)
  table.insert(work[phase], step)
end

function phases.run(phase, dt)
  for _, step in ipairs(work[phase]) do step(dt) end
end

return phases
