-- Times the phases of a tick, and hooks by class. While it is on, timed functions stand in for the engine's own, so
-- that a tick pays nothing while it is off.
local collisions = require "collisions"
local events = require "events"
local hooks = require "hooks"
local mirror = require "mirror"
local phases = require "phases"
local state = require "state"
local timers = require "timers"

local meter = {}

local clock = os.clock

local by_phase, by_class = { spent = {} }, { spent = {} } -- seconds by name; `open` is the name being timed
local originals -- of TIMED, while it is on

local function named(name)
  return function() return state.ticking and name end
end

local TIMED = {
  { timers, "run", by_phase, named "timers" },
  { hooks, "each", by_phase, function(hook) return hook end },
  { mirror, "step", by_phase, named "physics" },
  { collisions, "gather", by_phase, named "collisions" },
  { collisions, "deliver", by_phase, named "collisions" },
  { events, "broadcast", by_phase, named "messages" },
  { events, "drain", by_phase, named "messages" },
  { phases, "run", by_phase, function(phase) return phase == "input" and "input" or "components" end },
  { hooks, "tell", by_class, function(record) return record.class.name end },
}

local ACCOUNT = {
  __close = function(account)
    account.spent[account.open] = (account.spent[account.open] or 0) + clock() - account.since
    account.open = nil
  end,
}

local function timed(callee, account, name_for)
  setmetatable(account, ACCOUNT)
  return function(...)
    local name = not account.open and name_for(...)
    if not name then return callee(...) end
    account.open, account.since = name, clock()
    local _ <close> = account
    return callee(...)
  end
end

function meter.switch(is_on)
  if is_on == (originals ~= nil) then return end
  local former = {}
  for index, entry in ipairs(TIMED) do
    local module, name, account, name_for = table.unpack(entry)
    former[index] = module[name]
    module[name] = is_on and timed(module[name], account, name_for) or originals[index]
  end
  originals, hooks.one_by_one = is_on and former or nil, is_on
end

--- Seconds by phase and by class, since the last call.
function meter.take()
  local phase_times, class_times = by_phase.spent, by_class.spent
  by_phase.spent, by_class.spent = {}, {}
  return phase_times, class_times
end

return meter
