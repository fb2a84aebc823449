-- One tick, from top to bottom.
local collisions = require "collisions"
local errors = require "errors"
local events = require "events"
local forces = require "query_forces"
local guard = require "guard"
local hooks = require "hooks"
local host = require "host"
local lifecycle = require "lifecycle"
local mirror = require "mirror"
local phases = require "phases"
local state = require "state"
local timers = require "timers"

local DT = state.DT
local RUNAWAY = "Its position or speed passed 1e15, so it was removed. Look for a force that grows without limit."

local function remove_runaways(lost)
  for _, record in ipairs(lost) do
    errors.log(errors.report(RUNAWAY, record.object.Think), record)
    lifecycle.remove(record)
  end
end

local function set_ticking(ticking)
  state.ticking = ticking
  guard.set_ticking(ticking)
end

local ENDING = setmetatable({}, { __close = function() set_ticking(false) end })

return function()
  state.tick = state.tick + 1
  set_ticking(true)
  local _ <close> = ENDING
  mirror.flush()
  host.start_tick()

  phases.run("input", DT)
  timers.run()
  events.broadcast { type = "Tick", dt = DT }
  hooks.each("Think", DT)
  phases.run("before_step", DT)
  forces.apply()

  hooks.refresh()
  local happened, lost = mirror.step()
  local touches = collisions.gather(happened)
  remove_runaways(lost)
  phases.run("after_step", DT)

  collisions.deliver(touches)
  events.drain()
  events.broadcast { type = "AfterTick", dt = DT }
  collisions.settle()
end
