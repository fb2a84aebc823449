-- The meter's books. At any moment one account is being charged, so the accounts add up to the tick.
local host = require "core.host"

local accounts = {}

local now = host.now

-- An account is { phase, class, hook, seconds, calls, laps: how often it has been charged }. Its `hooks` has the
-- accounts of its phase, by class name and hook. timed_walk.lua may add `shared_seconds` and `shared_calls`.
accounts.all, accounts.by_phase = {}, {}
accounts.current = nil -- none outside ticks and Draw
accounts.lap_cost = 0 -- the seconds that measuring adds to each lap

local since

--- Ends the current account's lap, and starts one of this account, if any.
local function charge(account)
  local time, current = now(), accounts.current
  if current then current.seconds, current.laps = current.seconds + time - since, current.laps + 1 end
  accounts.current, since = account, time
end
accounts.charge = charge

-- Closing an account goes back to it.
local ACCOUNT = { __close = function(account) return accounts.current and charge(account) end }

--- One that is in no books.
function accounts.scratch(account)
  account.seconds, account.calls, account.laps = 0, 0, 0
  return setmetatable(account, ACCOUNT)
end

local function open(account)
  table.insert(accounts.all, accounts.scratch(account))
  return account
end

function accounts.of_phase(phase)
  accounts.by_phase[phase] = accounts.by_phase[phase] or open { phase = phase, hooks = {} }
  return accounts.by_phase[phase]
end

--- In the current phase.
function accounts.of_hook(class_name, hook)
  local by_class = accounts.current.hooks
  local by_hook = by_class[class_name] or {}
  if not by_hook[hook] then
    by_hook[hook] = open { phase = accounts.current.phase, class = class_name, hook = hook, hooks = by_class }
    by_class[class_name] = by_hook
  end
  return by_hook[hook]
end

function accounts.clear()
  accounts.all, accounts.by_phase, accounts.current = {}, {}, nil
end

return accounts
