-- Times ticks by phase, and hooks by class, for the window's timing card, --profile and :profile. While anyone is
-- reading it, timed functions stand in for the engine's own, so that a tick pays nothing while it is off.
local accounts = require "editor.accounts"
local collisions = require "physics.collisions"
local events = require "entities.events"
local forces = require "force_fields.add_force"
local guard = require "core.guard"
local hooks = require "entities.hooks"
local host = require "core.host"
local state = require "core.state"
local sync = require "physics.sync"
local timed_walk = require "editor.timed_walk"
local timers = require "gameplay.timers"

local meter = {}

local charge = accounts.charge

local CROSSING, SOLVER, MEASURING = "physics: crossing", "physics: pymunk", "measuring"
local NO_CLASS = "(no class)"

local ticks = 0

-- What a hook asks of the engine, such as a ray, is the hook's time.
local function as_phase(name_for)
  return function(callee)
    return function(...)
      if not accounts.current or accounts.current.hook then return callee(...) end
      local _ <close> = accounts.current
      charge(accounts.of_phase(type(name_for) == "string" and name_for or name_for(...)))
      return callee(...)
    end
  end
end

local LEAVING = setmetatable({}, { __close = function() charge(nil) end })

local function as_hook_phase(each)
  return function(name, ...)
    local _ <close> = accounts.current or LEAVING
    charge(accounts.of_phase(name))
    return each(name, ...)
  end
end

local function class_name_of(record, hook)
  local subject = record.owner and (hook == "timer" or not record.class) and record.owner or record
  if hook == "force" then return (record.arguments[1].owner or { name = NO_CLASS }).name end
  return subject.class and not subject.callback and subject.class.name or NO_CLASS
end

local function title_of(force)
  if not force._crowd then return "force" end
  local is_in_lua, cause = force._crowd:is_in_lua()
  return not is_in_lua and "force" or cause and "force, in Lua: " .. cause or "force, in Lua"
end

-- How a force was worked out is known only afterwards, so its lap moves to that account before it ends.
local function run_force(run, force, ...)
  local class_name = class_name_of(force, "force")
  charge(accounts.of_hook(class_name, "force"))
  run(force, "force", ...)
  local account = accounts.of_hook(class_name, title_of(force))
  account.calls, accounts.current = account.calls + 1, account
end

local function as_hook(run)
  return function(record, name, ...)
    if not accounts.current then return run(record, name, ...) end
    local _ <close> = accounts.current
    if name == "force" then return run_force(run, record, ...) end
    local account = accounts.of_hook(class_name_of(record, name), name)
    account.calls = account.calls + 1
    charge(account)
    return run(record, name, ...)
  end
end

local function measure_lap_cost()
  local LAPS = 100
  local timed, record, least = as_hook(function() end), {}, math.huge
  charge(accounts.scratch { hooks = { [NO_CLASS] = { test = accounts.scratch {} } } })
  for _ = 1, 5 do
    local start = host.now()
    for _ = 1, LAPS // 2 do timed(record, "test") end
    least = math.min(least, (host.now() - start) / LAPS)
  end
  return least
end

-- The guard is also told this around saves, which are no ticks.
local function as_tick(set_ticking)
  return function(...)
    if state.ticking and not accounts.current then
      if accounts.lap_cost == 0 then accounts.lap_cost = measure_lap_cost() end
      ticks = ticks + 1
      charge(accounts.of_phase "other")
    elseif not state.ticking then
      charge(nil)
    end
    return set_ticking(...)
  end
end

local TIMED = {
  { guard, "set_ticking", as_tick },
  { timers, "run", as_phase "timers" },
  { events, "broadcast", as_phase "messages" },
  { events, "drain", as_phase "messages" },
  { forces, "apply", as_phase "forces" },
  { sync, "flush", as_phase(CROSSING) },
  { sync, "step", as_phase(CROSSING) },
  { collisions, "gather", as_phase "collisions" },
  { collisions, "deliver", as_phase "collisions" },
  { collisions, "settle", as_phase "collisions" },
  { hooks, "each", as_hook_phase },
  { hooks, "call_from", timed_walk },
  { hooks, "run", as_hook },
}

local function set_timed(is_on)
  for _, entry in ipairs(TIMED) do
    local module, name, wrap = table.unpack(entry)
    entry.original = is_on and module[name] or entry.original
    module[name] = is_on and wrap(entry.original) or entry.original
  end
  host.time_solver(is_on)
end

local readings = {} -- by reader: { ticks, lines }; a line is { phase, class, hook, seconds, calls }, by any key

local function credit(key, about, seconds, calls)
  for _, reading in next, readings do
    local line = reading.lines[key] or { phase = about.phase, class = about.class, hook = about.hook }
    line.seconds, line.calls, reading.lines[key] = (line.seconds or 0) + seconds, (line.calls or 0) + calls, line
  end
end

-- Empties the accounts into every reading.
local function share_out()
  local solving = host.take_solver_seconds()
  for _, account in ipairs(accounts.all) do
    local seconds, calls = account.seconds + (account.shared_seconds or 0), account.calls + (account.shared_calls or 0)
    if account == accounts.by_phase[CROSSING] and solving > 0 then
      credit(SOLVER, { phase = SOLVER }, solving, 0)
      seconds = seconds - solving
    end
    local overhead = account.phase == "Draw" and 0 or math.min(account.laps * accounts.lap_cost, seconds)
    if overhead > 0 then credit(MEASURING, { phase = MEASURING }, overhead, 0) end
    if account.laps + calls > 0 then credit(account, account, seconds - overhead, calls) end
    account.seconds, account.laps, account.calls, account.shared_seconds, account.shared_calls = 0, 0, 0, 0, 0
  end
  for _, reading in next, readings do reading.ticks = reading.ticks + ticks end
  ticks = 0
end

--- Starts a reading, or starts it afresh. `reader` is any name for it.
function meter.open(reader)
  if next(readings) then share_out() else set_timed(true) end
  readings[reader] = { ticks = 0, lines = {} }
end

--- How many ticks a reading covers, and a list of its lines. Those of the phase "Draw" are no part of the ticks.
function meter.read(reader)
  if not readings[reader] then return 0, {} end
  share_out()
  local lines = {}
  for _, line in next, readings[reader].lines do lines[#lines + 1] = line end
  return readings[reader].ticks, lines
end

function meter.close(reader)
  if not readings[reader] then return end
  share_out()
  readings[reader] = nil
  if next(readings) then return end
  set_timed(false)
  accounts.clear()
end

local CARD = "card"

--- For the window's timing card.
function meter.switch(is_on)
  if is_on ~= (readings[CARD] ~= nil) then meter[is_on and "open" or "close"](CARD) end
end

--- For the card: seconds by phase and by class, since the last call.
function meter.take()
  local phase_times, class_times = {}, {}
  for _, line in ipairs(select(2, meter.read(CARD))) do
    phase_times[line.phase] = (phase_times[line.phase] or 0) + line.seconds
    if line.class then class_times[line.class] = (class_times[line.class] or 0) + line.seconds end
  end
  if readings[CARD] then meter.open(CARD) end
  return phase_times, class_times
end

return meter
