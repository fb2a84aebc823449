-- Stops a script that runs too long or takes too much memory. One guard serves every engine in the Lua state.
--
-- A count hook would double the time of tight loops, so there is none until bridge/watchdog.py sets one for a moment.
-- Once a script is to stop, the hook raises at each of its instructions, which no pcall can outlast, and at none of
-- the engine's, whose data stays whole.
local host = require "core.host"
local sources = require "core.sources"

local guard = {}

guard.depth = 0 -- how many hooks are running, one inside another
guard.turn = 0 -- changes whenever another hook starts
guard.ticking = false
guard.stop = nil -- the reason, while a script is being stopped

local STRIDE = 100000 -- instructions between two looks at the clock, where the watchdog cannot reach
local FUEL_UNIT = 5000 -- instructions
local MOST_FUEL, LEAST_FUEL = 4000, 4
local PATIENCE = 0.2 -- seconds that a hook has to finish, after Ctrl-C
local SAMPLING = 0.1 -- seconds by which a hook may have started before it is first seen
local ENGINE_GRACE = 1e6 -- instructions of the engine's own that may run during a stop

--- A script is stopped at an instruction of its own, so the engine finishes what it began and its data stays whole.
--- For a hook that runs at every instruction: gives a function of debug.getinfo's answer, which says whether to raise
--- there. That is anywhere in a script, and in the engine once it has had `instructions` more.
function guard.grace(instructions)
  local left = instructions
  return function(frame)
    left = left - 1
    if left >= 0 and sources.is_engine(frame) then return false end
    left = instructions
    return true
  end
end

local main = coroutine.running()
local limits, always_on
local script_time, hook_time, seen_turn, seen_at = 0, 0, nil, nil
local may_raise, fuel, tight, placed = guard.grace(ENGINE_GRACE), nil, false, false

-- A function that has run out of time once gets ever less fuel, so that its 5,000 siblings are not each waited for.
local suspects = {}
guard.has_suspects = false

local function too_long(seconds)
  return ("This ran for %g s, and was stopped. Look for a loop that never ends."):format(seconds)
end

local function interruption()
  pcall(host.note_stop)
  return "Interrupted."
end

local function overdue()
  if fuel then
    fuel = fuel - 1
    if fuel <= 0 then return too_long(limits.hook_seconds) end
  end
  local ok, now, interrupted = pcall(host.look_up)
  if not ok then return nil end -- a signal handler raised in that call, and the next will say so
  local passed = now - (seen_at or now)
  hook_time = guard.turn == seen_turn and hook_time + passed or SAMPLING
  seen_at, seen_turn = now, guard.turn
  if not guard.ticking then script_time = script_time + passed end
  if guard.depth > 0 then
    if hook_time >= limits.hook_seconds then return too_long(limits.hook_seconds) end
    return interrupted and hook_time > PATIENCE and interruption() or nil
  end
  if guard.ticking then return nil end
  if script_time >= limits.script_seconds then return too_long(limits.script_seconds) end
  return interrupted and interruption() or nil
end

local on_count

local function relax(thread)
  debug.sethook(thread, on_count, "", fuel and FUEL_UNIT or (thread ~= main or always_on) and STRIDE or 0)
end

function on_count()
  guard.stop = guard.stop or overdue()
  if not guard.stop then return relax((coroutine.running())) end
  debug.sethook(on_count, "", 1)
  debug.sethook(main, on_count, "", 1)
  local frame = debug.getinfo(2, "Sl")
  if not may_raise(frame) then return end
  if not placed and frame.source:find("^@") then
    guard.stop, placed = ("%s:%d: %s"):format(frame.source:sub(2), frame.currentline, guard.stop), true
  end
  error(guard.stop, 0)
end

local function settle()
  guard.stop, fuel, may_raise, placed = nil, nil, guard.grace(ENGINE_GRACE), false
  relax(main)
end

--- For the engine's own long loops: raises if the script that started them is to stop.
function guard.check()
  guard.stop = guard.stop or overdue()
  if guard.stop then error(guard.stop, 0) end
end

--- A coroutine has a hook of its own.
function guard.watch(thread)
  relax(thread)
  return thread
end

local function place_of(callee)
  local defined = type(callee) == "function" and debug.getinfo(callee, "S")
  return defined and defined.source .. ":" .. defined.linedefined or ""
end

--- Call before a hook that no other hook has called.
function guard.enter(callee)
  guard.depth, guard.turn = 1, guard.turn + 1
  if tight then host.cap_memory(true) end
  if guard.has_suspects then
    fuel = suspects[place_of(callee)]
    relax(main)
  end
end

--- Call after it. When memory is short, the engine works on without the cap.
function guard.leave(callee)
  guard.depth = 0
  local was_tight, stop = tight, guard.stop
  if stop or fuel then settle() end
  tight = collectgarbage("count") > limits.memory * 512
  if tight or was_tight then host.cap_memory(not (tight and guard.ticking)) end
  if stop then
    local place = place_of(callee)
    suspects[place] = math.max((suspects[place] or 2 * MOST_FUEL) // 2, LEAST_FUEL)
    guard.has_suspects = true
  end
end

--- Call as each tick starts and ends.
function guard.set_ticking(ticking)
  guard.ticking = ticking
  if tight then host.cap_memory(not ticking) end
end

--- What to say in place of Lua's "not enough memory". What the script kept stays, so the others get some more room.
function guard.out_of_memory()
  host.widen_memory()
  return ("Scripts may use %d MiB of memory, and this went past it. Look for a table or a string that grows without "
    .. "end, or raise --max-memory."):format(limits.memory)
end

function guard.pardon_all()
  suspects, guard.has_suspects = {}, false
end

--- Gives a script, or a request from the host, its full time.
function guard.restart()
  if guard.stop or fuel then settle() end
  guard.depth, guard.ticking, script_time, seen_turn, seen_at = 0, false, 0, nil, nil
end

--- For work between ticks that nothing may cut short: neither Ctrl-C, nor the time limit, nor the memory cap.
function guard.hold()
  guard.restart()
  guard.ticking = true
  host.cap_memory(false)
end

--- Undoes `hold`.
function guard.release()
  guard.restart()
  host.cap_memory(true)
end

local shields = 0
local SHIELD = setmetatable({}, {
  __close = function()
    shields = shields - 1
    if shields == 0 then guard.release() end
  end,
})

--- Holds until the result is closed.
function guard.shield()
  guard.hold()
  shields = shields + 1
  return SHIELD
end

function guard.configure(given)
  limits, guard.limits = given, given
  debug.sethook(on_count, "", STRIDE)
  always_on = not host.watch_thread(("%p"):format(main))
  relax(main)
end

return guard
