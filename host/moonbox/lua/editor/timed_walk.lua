-- Times a walk of Think or Draw hooks by class. A look at the clock costs more than a small hook, so neighbours of one
-- class are timed together. Where small hooks of several classes alternate, a whole stretch is, and its time is shared
-- out by what each class takes in the stretches that are timed run by run.
local accounts = require "editor.accounts"
local state = require "core.state"

local charge = accounts.charge

local STRETCH = 128 -- places in the list
local FEW_RUNS = 16 -- in a stretch; so few are always timed one by one
local SAMPLED = 32 -- one mixed stretch in so many is timed run by run, and in each tick another
local SMALL = 3e-6 -- seconds a call

local plans = setmetatable({}, { __mode = "k" }) -- stretches by number, by list; a roster's list only ever grows

-- `ends` has the last place of each run, and `counts` how many there are of each class, by name.
local function new_stretch(listed, number)
  local first, last = number * STRETCH + 1, math.min(#listed, (number + 1) * STRETCH)
  local ends, counts, start = {}, {}, first
  for at = first, last do
    local owner = listed[at].class
    if at == last or listed[at + 1].class ~= owner then
      ends[#ends + 1], counts[owner.name], start = at, (counts[owner.name] or 0) + at + 1 - start, at + 1
    end
  end
  return { number = number, first = first, last = last, ends = ends, counts = counts }
end

local function stretch_at(listed, place)
  local plan, number = plans[listed] or {}, (place - 1) // STRETCH
  if not (plan[number] and plan[number].last >= place) then
    local _ <close> = accounts.current
    charge(accounts.of_phase(state.ticking and "measuring" or "Draw"))
    plans[listed], plan[number] = plan, new_stretch(listed, number)
  end
  return plan[number]
end

-- The seconds that a stretch should take; nil unless all its hooks are known to be small.
local function expected_of(stretch, name)
  local total = 0
  for class_name, count in next, stretch.counts do
    local account = accounts.of_hook(class_name, name)
    local own = account.seconds - account.laps * accounts.lap_cost
    if account.calls > 0 then account.cost = math.max(own / account.calls, 1e-8) end
    if not account.cost or account.cost > SMALL then return nil end
    total = total + account.cost * count
  end
  return total
end

local function share(stretch, name, seconds_ratio, calls_ratio)
  for class_name, count in next, stretch.counts do
    local account = accounts.of_hook(class_name, name)
    account.shared_seconds = (account.shared_seconds or 0) + account.cost * count * seconds_ratio
    account.shared_calls = (account.shared_calls or 0) + count * calls_ratio
  end
end

-- Both ways take `call(first, last)`, which gives the place after the last hook that it called, and give the same.

local function as_whole(call, stretch, name, expected)
  local outer = accounts.current
  local pool = accounts.scratch { phase = outer.phase, hook = name, hooks = outer.hooks }
  charge(pool)
  local after = call(stretch.first, stretch.last)
  charge(outer)
  share(stretch, name, pool.seconds / expected, (after - stretch.first) / (stretch.last + 1 - stretch.first))
  return after
end

local function run_by_run(call, stretch, name, listed, first, last)
  for _, stop in ipairs(stretch.ends) do
    if stop >= first then
      local account = accounts.of_hook(listed[first].class.name, name)
      if account ~= accounts.current then charge(account) end
      local after = call(first, stop < last and stop or last)
      account.calls = account.calls + after - first
      if after <= stop then return after end
      first = after
    end
  end
  return first
end

--- Gives the stand-in for hooks.call_from.
return function(call_from)
  return function(shortcuts, first, last, name, argument, listed)
    if not accounts.current then return call_from(shortcuts, first, last, name, argument) end
    local _ <close> = accounts.current
    local function call(from, to) return call_from(shortcuts, from, to, name, argument) end
    repeat
      local stretch = stretch_at(listed, first)
      local is_mixed = stretch.ends[FEW_RUNS + 1] and stretch.first == first and stretch.last <= last
      local expected = is_mixed and (stretch.number + state.tick) % SAMPLED ~= 0 and expected_of(stretch, name)
      first = expected and as_whole(call, stretch, name, expected)
        or run_by_run(call, stretch, name, listed, first, last)
    until first > last or first <= stretch.last
    return first
  end
end
