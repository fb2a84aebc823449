-- One tick, from top to bottom.
local collisions = require "collisions"
local errors = require "errors"
local hooks = require "hooks"
local host = require "host"
local lifecycle = require "lifecycle"
local mirror = require "mirror"
local state = require "state"

local RUNAWAY = "Its position or speed passed 1e15, so it was removed. Look for a force that grows without limit."

local function remove_runaways(lost)
  for _, record in ipairs(lost) do
    errors.log(errors.report(RUNAWAY, record.object.Think), record)
    lifecycle.remove(record)
  end
end

local ENDING = setmetatable({}, { __close = function() state.ticking = false end })

return function()
  mirror.flush()
  host.start_tick()
  state.tick, state.ticking = state.tick + 1, true
  local _ <close> = ENDING

  hooks.think(state.DT)
  local began, ended, lost = mirror.step()
  local begins = collisions.gather(began, ended)
  remove_runaways(lost)
  collisions.deliver(begins)
end
