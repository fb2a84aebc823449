-- Times a tick by phase, and hooks by class. One zone is being timed at any moment, so the zones add up to the tick.
-- sim/profiler.py switches it on, and collects the figures.
local now = require("core.host").now

local profiler = {}

profiler.zone = nil -- the one that is being timed; none while the profiler is off
profiler.ticks = 0 -- since the last `take`
profiler.lap_cost = 0 -- the seconds that measuring adds to each lap, which is one stay in a zone

local NO_CLASS = "(no class)"

local zones, phases, since = {}, {}, 0

--- Ends a lap of the zone that is being timed, and gives that zone. Closing a zone goes back to it.
local function switch(zone)
  local time, outer = now(), profiler.zone
  if not outer then return nil end
  outer.seconds, outer.laps = outer.seconds + time - since, outer.laps + 1
  profiler.zone, since = zone, time
  return outer
end
profiler.switch = switch

local ZONE = { __close = switch }

local function reset(zone)
  zone.seconds, zone.calls, zone.laps, zone.estimated_seconds, zone.estimated_calls = 0, 0, 0, 0, 0
  return zone
end

--- `parent` is a zone of the same phase. One with no phase is never reported.
function profiler.new_zone(parent, class_name, hook)
  local zone = { phase = parent.phase, hooks = parent.hooks or {}, class = class_name, hook = hook }
  return setmetatable(reset(zone), ZONE)
end

local function reported(zone)
  if zone.phase then zones[#zones + 1] = zone end
  return zone
end

--- Starts to time a phase, if the profiler is on. Gives what `switch` does.
function profiler.enter_phase(name)
  if not profiler.zone then return nil end
  phases[name] = phases[name] or reported(profiler.new_zone { phase = name })
  return switch(phases[name])
end

--- The zone of a class's hook in the phase that is being timed.
function profiler.zone_of(owner, hook)
  local class_name, by_class = owner and owner.name or NO_CLASS, profiler.zone.hooks
  local by_hook = by_class[class_name] or {}
  if not by_hook[hook] then
    by_class[class_name], by_hook[hook] = by_hook, reported(profiler.new_zone(profiler.zone, class_name, hook))
  end
  return by_hook[hook]
end

--- Starts to time one call of a hook. Give the result to `leave_hook`.
function profiler.enter_hook(owner, hook)
  return switch(profiler.zone_of(owner, hook))
end

function profiler.leave_hook(outer)
  local zone = switch(outer)
  if zone then zone.calls = zone.calls + 1 end
end

--- For a hook whose zone is known only once it has run.
function profiler.rename_hook(owner, hook)
  profiler.zone = profiler.zone_of(owner, hook)
end

function profiler.set_on(is_on)
  zones, phases, profiler.zone, profiler.lap_cost = {}, {}, is_on and profiler.new_zone {} or nil, math.huge
  for _ = 1, is_on and 5 or 0 do -- the best of five, since a machine is never quiet
    local start = now()
    for _ = 1, 50 do profiler.leave_hook(profiler.enter_hook(nil, "test")) end
    profiler.lap_cost = math.min(profiler.lap_cost, (now() - start) / 100)
  end
end

--- Since the last call: the number of ticks, and a row of { phase, class, hook, seconds, calls } for each zone.
function profiler.take()
  local ticks, rows, overhead = profiler.ticks, {}, 0
  profiler.ticks = 0
  for _, zone in ipairs(zones) do
    local seconds, calls = zone.seconds + zone.estimated_seconds, zone.calls + zone.estimated_calls
    local added = zone.phase == "Draw" and 0 or math.min(zone.laps * profiler.lap_cost, seconds)
    if zone.laps + calls > 0 then
      rows[#rows + 1] = { zone.phase, zone.class or "", zone.hook or "", seconds - added, calls }
    end
    overhead = overhead + added
    reset(zone)
  end
  if overhead > 0 then rows[#rows + 1] = { "measuring", "", "", overhead, 0 } end
  return ticks, rows
end

return profiler
