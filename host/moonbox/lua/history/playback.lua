-- Runs kept ticks again. The live physics is set aside, and the kernel answers from its tape. It has no bodies until
-- something asks a question that is not on the tape.
local control = require "state.control"
local guard = require "core.guard"
local host = require "core.host"
local journal = require "history.journal"
local kernel = require "core.kernel"
local library = require "scripting.library"
local motion = require "entities.motion"
local records = require "entities.records"
local sources = require "core.sources"
local state = require "core.state"
local store = require "history.store"
local sync = require "physics.sync"
local tables = require "core.tables"

local playback = {}

playback.run_tick = nil -- tick.lua's function, which sim.lua gives
playback.doubts = {} -- a set of warnings that the past may be off

local ASTRAY = "Tick %d did not run again as it first ran, so the answer may be off. Look for a Draw that changes the "
  .. "world, a hook that ran out of time, or a loop with `next`."

local NEED_SOLVER = tables.set "contacts joint_force"

local calls = kernel.calls
local real, looking, recalling = {}, {}, {} -- the kernel's functions, by what the engine is doing
local has_bodies, is_warm, is_astray, awake

local function furnish()
  if has_bodies then return end
  has_bodies = true
  local _ <close> = journal.replaying()
  sync.rebuild()
end

for name in ("set_world set_bodies set_joints"):gmatch("%S+") do
  name = "kernel_" .. name
  real[name] = calls[name]
  looking[name] = function(...) if has_bodies then real[name](...) end end
end

for name in ("near in_box cast touching contacts joint_force is_sleeping"):gmatch("%S+") do
  local is_number, needs_solver = name == "joint_force" or name == "is_sleeping", NEED_SOLVER[name]
  local recall = is_number and calls.kernel_recall_number or calls.kernel_recall_results
  name = "kernel_" .. name
  real[name] = calls[name]
  looking[name] = function(...)
    furnish()
    if needs_solver and not is_warm then calls.kernel_resume("", 0, 1) end
    is_warm = is_warm or needs_solver
    return real[name](...)
  end
  recalling[name] = function(...)
    local answer = is_astray and -1 or recall()
    if answer >= 0 then return answer end
    is_astray = true
    return looking[name](...)
  end
end

real.kernel_step, looking.kernel_step = calls.kernel_step, calls.kernel_step
function recalling.kernel_step() return calls.kernel_recall_step() end

real.kernel_loads = calls.kernel_loads
function looking.kernel_loads() return 0 end

-- A joint that slept is not on the tape, and bears what a world that is held in place gives it.
local force_at_rest = looking.kernel_joint_force
function looking.kernel_joint_force(id)
  local force = calls.kernel_recall_force(id)
  return force >= 0 and force or force_at_rest(id)
end

function looking.kernel_is_sleeping(slot)
  if awake == nil then
    local slots, count = kernel.take("RESULTS", calls.kernel_recall_awake())
    awake = tables.set(table.move(slots, 1, count, 1, {}))
  end
  local record = state.by_slot[slot]
  local may_sleep = awake and record.body_type == "dynamic" and state.worlds[record.world].sleeping
  return may_sleep and not awake[slot] and 1 or 0
end

-- Objects

local WEAK = { __mode = "k" }
local formers = {} -- by id, the records of entities that are yet to be made
local made, abandoned = setmetatable({}, WEAK), setmetatable({}, WEAK) -- sets: by ticks that ran again; of no future
local frozen = setmetatable({}, WEAK) -- the coroutines that are older than the ticks which run again

local function bury(record)
  record.removed_at, record._row = record.removed_at or -1, nil
end

-- An entity that is made again is the object that it was.
local function recast(record)
  local former = formers[record.id]
  if not (former and former.class.name == record.class.name) then -- a class too may have been made again
    made[record] = true
    return record
  end
  local entity, stand_in = former.object, record.object
  store.watch(former)
  formers[record.id], state.records[stand_in], record.object = nil, nil, entity
  debug.setmetatable(entity, nil)
  tables.refill(entity, stand_in)
  debug.setmetatable(entity, debug.getmetatable(stand_in))
  state.created = math.max(state.created, former.order) -- a frame may have made records in between
  record.order = state.created
  tables.refill(former, record)
  made[former] = made[former] == false or nil
  return former
end

--- The warning about a coroutine.
function playback.about(thread, consequence)
  local defined = debug.getinfo(library.bodies[thread], "S")
  return ("%s:%d: This coroutine cannot be wound back, so %s. In its place, use a Sequence."):format(
    sources.script(defined.source) or defined.short_src, defined.linedefined, consequence)
end

local function is_frozen(thread)
  if not frozen[thread] then return false end
  is_astray, playback.doubts[playback.about(thread, "the answer may be off")] = true, true
  return true
end

--- Call when the heap has been moved to a keyframe. Records from after it are no longer valid.
function playback.rewound()
  for record in next, made do
    bury(record)
    made[record] = false
  end
  for record in next, abandoned do bury(record) end -- a delta may have it as it was before
  formers = {}
  for _, record in next, state.records do
    if record.order > state.created and not record.family.is_numbered then
      if not record.removed_at then
        store.watch(record)
        bury(record)
      end
      local rival = formers[record.id]
      local is_latest = not (abandoned[record] or rival and rival.order > record.order)
      if record.id and is_latest then formers[record.id] = record end
    end
  end
  for thread in next, library.bodies do frozen[thread] = true end
  has_bodies, is_warm, awake = false, false, false
  tables.copy(looking, calls)
  calls.kernel_reset()
  host.cue_tape(state.tick)
  calls.kernel_recall_forces()
end

-- Ticks

local function run(entry, has_physics, around)
  local _ <close> = journal.replaying(entry, has_physics)
  records.on_new, library.is_frozen, control.is_muted = recast, is_frozen, true
  host.cap_memory(true)
  local ok = pcall(playback.run_tick, not entry.calls, around)
  records.on_new, library.is_frozen, control.is_muted = nil, nil, false
  guard.hold()
  return ok
end

--- Runs the next tick again. `around` is as tick.lua takes it.
function playback.tick(entry, around)
  local tick = state.tick + 1
  host.cue_tape(tick)
  is_astray, is_warm, awake = false, false, nil
  tables.copy(recalling, calls)
  local is_same = run(entry, false, around) and not is_astray and calls.kernel_tape_left() == 0
    and state.random == entry.random and state.next_id == entry.next_id
  tables.copy(looking, calls)
  state.tick, is_warm = tick, false
  if not (is_same or next(playback.doubts)) then playback.doubts[ASTRAY:format(tick)] = true end
end

--- Calls `ask()` from inside a tick that is running again, with no use of the tape.
function playback.aside(ask)
  local _ <close> = journal.replaying()
  tables.copy(looking, calls)
  local ok, answer = pcall(ask)
  tables.copy(recalling, calls)
  return ok, answer
end

--- Calls `build(true)`, which makes real physics for `rehearse`.
function playback.start_rehearsal(build)
  host.take_physics_back(true)
  host.set_physics_aside() -- for force fields that are as empty as the kernel
  tables.copy(real, calls)
  local _ <close> = journal.replaying()
  build(true)
end

--- Runs a tick that has an entry's input, with real physics and no effect outside.
function playback.rehearse(entry)
  formers = {}
  journal.repeat_hand(entry)
  return run(entry, true)
end

--- Call when the world is to be looked at as it is now.
function playback.show()
  tables.copy(looking, calls)
  has_bodies, is_warm = false, false
  calls.kernel_reset()
  motion.resend()
  sync.flush()
end

--- For a world that is about to be replaced, perhaps by one that has these records alive.
function playback.forget()
  made, abandoned = setmetatable({}, WEAK), setmetatable({}, WEAK)
end

function playback.open()
  host.set_physics_aside()
  tables.copy(looking, calls)
end

--- With `is_present`, the live physics goes on. If not, the world stays where it is, and its future is no more.
function playback.close(is_present)
  host.take_physics_back(is_present)
  tables.copy(real, calls)
  for _, record in next, is_present and {} or state.records do
    abandoned[record] = (abandoned[record] or record.removed_at == -1) or nil
    made[record] = nil
  end
  formers = {}
end

return playback
