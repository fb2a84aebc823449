-- One tick: its phases, in the order that they run.
local animation = require "gameplay.animation"
local camera = require "render.camera"
local character = require "gameplay.character"
local checksum = require "state.checksum"
local collisions = require "physics.collisions"
local events = require "entities.events"
local forces = require "force_fields.add_force"
local grab = require "editor.grab"
local guard = require "core.guard"
local hooks = require "entities.hooks"
local input = require "gameplay.input"
local outcome = require "physics.outcome"
local overlaps = require "gameplay.overlaps"
local particles = require "render.particles"
local pausing = require "entities.pausing"
local physics_component = require "gameplay.physics_component"
local players = require "net.players"
local profiler = require "core.profiler"
local state = require "core.state"
local sync = require "physics.sync"
local timers = require "gameplay.timers"
local trails = require "render.trails"

local DT = state.DT

local function announce(type)
  if events.is_heard(type) then events.broadcast { type = type, dt = DT } end
end

-- Each has the name that a profile shows, and its work. `step` carries what the physics found to the later ones.
local PHASES = {
  { "physics: crossing", sync.flush },
  { "input", function(step)
    checksum.note()
    camera.start_tick()
    input.poll(step.has_no_input)
    players.poll()
  end },
  { "components", function() animation.advance(DT) end },
  { "timers", timers.run },
  { "messages", function() announce "Tick" end },
  { "Think", function() hooks.each("Think", DT) end },
  { "components", function()
    physics_component.move(DT)
    character.before_step(DT)
    grab.steady()
  end },
  { "forces", forces.apply },
  { "other", hooks.refresh },
  { "physics: crossing", function(step) step.events, step.size = sync.step() end },
  { "collisions", function(step) outcome.read(step, step.events, step.size) end },
  { "other", outcome.remove_lost },
  { "components", function(step)
    camera.follow(DT)
    outcome.remove_broken(step)
    overlaps.emit()
    character.after_step(DT)
  end },
  { "collisions", function(step) collisions.deliver(step.touches) end },
  { "messages", function()
    events.drain()
    announce "AfterTick"
  end },
  { "collisions", collisions.settle },
  { "components", function()
    particles.advance()
    trails.advance()
  end },
}

local function set_ticking(ticking)
  state.ticking = ticking
  guard.set_ticking(ticking)
end

local ENDING = setmetatable({}, { __close = function() set_ticking(false) end })

--- `around(number, name, work, step)`, if given, runs each phase.
return function(has_no_input, around)
  set_ticking(true)
  local _ <close> = ENDING
  pausing.before_tick()
  state.tick = state.tick + 1
  local step = { has_no_input = has_no_input, events = nil, size = nil, touches = nil } -- so that it need not grow
  local outer_zone <close> = profiler.zone
  if outer_zone then profiler.ticks = profiler.ticks + 1 end
  for index = 1, #PHASES do
    if outer_zone then profiler.enter_phase(PHASES[index][1]) end
    if around then around(index, PHASES[index][1], PHASES[index][2], step) else PHASES[index][2](step) end
  end
end
