-- Times a crowd's Think or Draw by class, for the profiler. A look at the clock costs more than a small hook, so a run
-- of one class is timed as one. Where small hooks of several classes alternate, a whole batch is, and its time is split
-- by what each class takes in a sample of the batches.
local profiler = require "core.profiler"
local state = require "core.state"

local BATCH = 128 -- places in the list
local FEW_RUNS = 16 -- in a batch; so few are always timed one by one
local SAMPLED = 32 -- one mixed batch in so many is timed run by run, and in each tick another
local SMALL = 3e-6 -- seconds a call

local batches = setmetatable({}, { __mode = "k" }) -- by number, by list; a roster's list only ever grows

-- `ends` has the last place of each run, and `counts` how many there are of each class.
local function batch_at(listed, place)
  local known, number = batches[listed] or {}, (place - 1) // BATCH
  if known[number] and known[number].last >= place then return known[number] end
  local _ <close> = state.ticking and profiler.enter_phase "measuring"
  local first, last, ends, counts = number * BATCH + 1, math.min(#listed, (number + 1) * BATCH), {}, {}
  for at = first, last do
    local owner = listed[at].class
    counts[owner] = (counts[owner] or 0) + 1
    if at == last or listed[at + 1].class ~= owner then ends[#ends + 1] = at end
  end
  batches[listed], known[number] = known, { number = number, first = first, last = last, ends = ends, counts = counts }
  return known[number]
end

-- The seconds that a batch should take; nil unless all its hooks are known to be small.
local function estimate(batch, name)
  local total = 0
  for owner, count in next, batch.counts do
    local zone = profiler.zone_of(owner, name)
    if zone.calls > 0 then zone.cost = math.max((zone.seconds - zone.laps * profiler.lap_cost) / zone.calls, 1e-8) end
    if not zone.cost or zone.cost > SMALL then return nil end
    total = total + zone.cost * count
  end
  return total
end

--- Calls hooks through hooks.lua's `call_from`, to the end of a batch at most, and gives what that does.
return function(call_from, listed, shortcuts, first, last, name, argument)
  local outer <close> = profiler.zone
  local batch = batch_at(listed, first)
  local is_mixed = batch.ends[FEW_RUNS + 1] and batch.first == first and batch.last <= last
  local expected = is_mixed and (batch.number + state.tick) % SAMPLED ~= 0 and estimate(batch, name)
  if expected then
    profiler.switch(profiler.new_zone(outer))
    local after = call_from(shortcuts, first, batch.last, name, argument)
    local seconds = profiler.switch(outer).seconds
    for owner, count in next, batch.counts do
      local zone = profiler.zone_of(owner, name)
      zone.estimated_seconds = zone.estimated_seconds + seconds * zone.cost * count / expected
      zone.estimated_calls = zone.estimated_calls + count * (after - first) / (batch.last + 1 - first)
    end
    return after
  end
  for _, stop in ipairs(batch.ends) do
    if stop >= first then
      profiler.enter_hook(listed[first].class, name)
      local zone, after = profiler.zone, call_from(shortcuts, first, math.min(stop, last), name, argument)
      zone.calls, first = zone.calls + after - first, after
      if after <= stop then break end
    end
  end
  return first
end
