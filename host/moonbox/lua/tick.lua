-- One tick: its phases, in the order that they run.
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
local profiler = require "core.profiler"
local state = require "core.state"
local sync = require "physics.sync"
local timers = require "gameplay.timers"

local DT = state.DT
local RUNAWAY = "Its position or speed passed 1e15, so it was removed. Look for a force that grows without limit."

local function remove_runaways(step)
  for _, record in ipairs(step.lost) do
    errors.log(errors.report(RUNAWAY, record.object.Think), record)
    lifecycle.remove(record)
  end
end

-- Each has the name that a profile shows, and its work. `step` carries what the physics found to the later ones.
local PHASES = {
  { "physics: crossing", sync.flush },
  { "other", function() host.start_tick() end },
  { "input", function()
    checksum.note()
    camera.start_tick()
    input.poll()
    players.poll()
  end },
  { "timers", timers.run },
  { "messages", function() events.broadcast { type = "Tick", dt = DT } end },
  { "Think", function() hooks.each("Think", DT) end },
  { "components", function()
    physics_component.move(DT)
    character.before_step(DT)
    grab.steady()
  end },
  { "forces", forces.apply },
  { "other", hooks.refresh },
  { "physics: crossing", function(step) step.happened, step.lost = sync.step() end },
  { "collisions", function(step) step.touches = collisions.gather(step.happened) end },
  { "other", remove_runaways },
  { "components", function()
    camera.follow(DT)
    joints.check_broken()
    overlaps.emit()
    character.after_step(DT)
  end },
  { "collisions", function(step) collisions.deliver(step.touches) end },
  { "messages", function()
    events.drain()
    events.broadcast { type = "AfterTick", dt = DT }
  end },
  { "collisions", collisions.settle },
}

local function set_ticking(ticking)
  state.ticking = ticking
  guard.set_ticking(ticking)
end

local ENDING = setmetatable({}, { __close = function() set_ticking(false) end })

return function()
  state.tick = state.tick + 1
  set_ticking(true)
  local _ <close> = ENDING
  local step, outer_zone <close> = {}, profiler.zone
  if outer_zone then profiler.ticks = profiler.ticks + 1 end
  for index = 1, #PHASES do
    if outer_zone then profiler.enter_phase(PHASES[index][1]) end
    PHASES[index][2](step)
  end
end
