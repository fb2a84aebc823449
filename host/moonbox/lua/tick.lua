-- One tick, from top to bottom.
local camera = require "render.camera"
local character = require "gameplay.character"
local checksum = require "state.checksum"
local collisions = require "physics.collisions"
local errors = require "scripting.errors"
local events = require "entities.events"
local forces = require "force_fields.add_force"
local grab = require "editor.grab"
local guard = require "core.guard"
local hooks = require "entities.hooks"
local host = require "core.host"
local input = require "gameplay.input"
local joints = require "physics.joints"
local lifecycle = require "entities.lifecycle"
local overlaps = require "gameplay.overlaps"
local physics_component = require "gameplay.physics_component"
local players = require "net.players"
local state = require "core.state"
local sync = require "physics.sync"
local timers = require "gameplay.timers"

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
  sync.flush()
  host.start_tick()

  checksum.note()
  camera.start_tick()
  input.poll()
  players.poll()
  timers.run()
  events.broadcast { type = "Tick", dt = DT }
  hooks.each("Think", DT)

  physics_component.move(DT)
  character.before_step(DT)
  grab.steady()
  forces.apply()
  hooks.refresh()
  local happened, lost = sync.step()
  local touches = collisions.gather(happened)
  remove_runaways(lost)

  camera.follow(DT)
  joints.check_broken()
  overlaps.emit()
  character.after_step(DT)
  collisions.deliver(touches)
  events.drain()
  events.broadcast { type = "AfterTick", dt = DT }
  collisions.settle()
end
