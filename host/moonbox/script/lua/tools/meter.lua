-- Times ticks by phase, and hooks by class, for the window's timing card, --profile and :profile. While anyone is
-- reading it, timed functions stand in for the engine's own, so that a tick pays nothing while it is off.
-- At any moment one account is being charged, so the accounts add up to the tick.
local collisions = require "collisions"
local events = require "events"
local forces = require "query_forces"
local guard = require "guard"
local hooks = require "hooks"
local host = require "host"
local mirror = require "mirror"
local phases = require "phases"
local state = require "state"
local timers = require "timers"

local meter = {}

local now = host.now

local CROSSING, SOLVER, MEASURING = "physics: crossing", "physics: pymunk", "measuring"
local NO_CLASS = "(no class)"

-- An account is { phase, class, hook, seconds, laps, calls, hooks: its phase's accounts by class name and hook }.
local accounts, by_phase = {}, {}
local current, since -- the account that is being charged; nil outside ticks and Draw
local ticks = 0
local lap_cost -- the seconds that measuring adds each time that it changes accounts

local function charge(account)
  local time = now()
  if current then current.seconds, current.laps = current.seconds + time - since, current.laps + 1 end
  current, since = account, time
end

-- Closing an account goes back to it.
local ACCOUNT = { __close = function(account) return current and charge(account) end }

local function new_account(account)
  account.seconds, account.laps, account.calls, accounts[#accounts + 1] = 0, 0, 0, account
  return setmetatable(account, ACCOUNT)
end

local function phase_account(phase)
  by_phase[phase] = by_phase[phase] or new_account { phase = phase, hooks = {} }
  return by_phase[phase]
end

local function hook_account(class_name, hook)
  local by_class = current.hooks
  local by_hook = by_class[class_name] or {}
  if not by_hook[hook] then
    by_hook[hook] = new_account { phase = current.phase, class = class_name, hook = hook, hooks = by_class }
    by_class[class_name] = by_hook
  end
  return by_hook[hook]
end

-- What a hook asks of the engine, such as a ray, is the hook's time.
local function as_phase(name_for)
  return function(callee)
    return function(...)
      if not current or current.hook then return callee(...) end
      local _ <close> = current
      charge(phase_account(type(name_for) == "string" and name_for or name_for(...)))
      return callee(...)
    end
  end
end

local LEAVING = setmetatable({}, { __close = function() charge(nil) end })

local function as_hook_phase(each)
  return function(name, ...)
    local _ <close> = current or LEAVING
    charge(phase_account(name))
    return each(name, ...)
  end
end

local function class_name_of(record, hook)
  local subject = record.owner and (hook == "timer" or not record.class) and record.owner or record
  if hook == "force" then return (record.arguments[1].owner or { name = NO_CLASS }).name end
  return subject.class and not subject.callback and subject.class.name or NO_CLASS
end

local function as_hook(run)
  return function(record, name, ...)
    if not current then return run(record, name, ...) end
    local _ <close> = current
    local account = hook_account(class_name_of(record, name), name)
    account.calls = account.calls + 1
    charge(account)
    return run(record, name, ...)
  end
end

local ends_by_list = setmetatable({}, { __mode = "k" }) -- a roster's list only ever grows

-- For each place in a list of records, the last place up to which they are all of one class.
local function run_ends(listed, last)
  local ends = ends_by_list[listed]
  if ends and ends[last] then return ends end
  ends = table.move(listed, 1, last, 1, {}) -- filled from the back, an empty table would be a hash
  ends[last], ends_by_list[listed] = last, ends
  for at = last - 1, 1, -1 do ends[at] = listed[at].class == listed[at + 1].class and ends[at + 1] or at end
  return ends
end

-- A look at the clock costs more than a small Think, so neighbours of one class are timed together.
local function as_runs(call_from)
  return function(entities, first, last, name, argument, listed)
    if not current then return call_from(entities, first, last, name, argument) end
    local _ <close> = current
    local ends = run_ends(listed, last)
    while first <= last do
      local account, stop = hook_account(listed[first].class.name, name), ends[first]
      charge(account)
      local after = call_from(entities, first, stop, name, argument)
      account.calls = account.calls + after - first
      if after <= stop then return after end
      first = after
    end
    return first
  end
end

local function measure_lap_cost()
  local LAPS = 100
  local timed, record, least = as_hook(function() end), {}, math.huge
  local real_accounts = accounts
  accounts = {}
  charge(new_account { hooks = {} })
  for _ = 1, 5 do
    local start = now()
    for _ = 1, LAPS // 2 do timed(record, "") end
    least = math.min(least, (now() - start) / LAPS)
  end
  accounts, current = real_accounts, nil
  return least
end

-- The guard is also told this around saves, which are no ticks.
local function as_tick(set_ticking)
  return function(...)
    if state.ticking and not current then
      lap_cost, ticks = lap_cost or measure_lap_cost(), ticks + 1
      charge(phase_account "other")
    elseif not state.ticking then
      charge(nil)
    end
    return set_ticking(...)
  end
end

local TIMED = {
  { guard, "set_ticking", as_tick },
  { phases, "run", as_phase(function(phase) return phase == "input" and "input" or "components" end) },
  { timers, "run", as_phase "timers" },
  { events, "broadcast", as_phase "messages" },
  { events, "drain", as_phase "messages" },
  { forces, "apply", as_phase "forces" },
  { mirror, "flush", as_phase(CROSSING) },
  { mirror, "step", as_phase(CROSSING) },
  { collisions, "gather", as_phase "collisions" },
  { collisions, "deliver", as_phase "collisions" },
  { collisions, "settle", as_phase "collisions" },
  { hooks, "each", as_hook_phase },
  { hooks, "call_from", as_runs },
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
  for _, account in ipairs(accounts) do
    local seconds = account.seconds
    if account == by_phase[CROSSING] and solving > 0 then
      credit(SOLVER, { phase = SOLVER }, solving, 0)
      seconds = seconds - solving
    end
    local overhead = account.phase == "Draw" and 0 or math.min(account.laps * (lap_cost or 0), seconds)
    if overhead > 0 then credit(MEASURING, { phase = MEASURING }, overhead, 0) end
    if account.laps > 0 then credit(account, account, seconds - overhead, account.calls) end
    account.seconds, account.laps, account.calls = 0, 0, 0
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
  accounts, by_phase = {}, {}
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
