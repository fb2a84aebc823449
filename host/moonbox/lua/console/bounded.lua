-- Runs script code that nobody asked to wait for, such as a __tostring, for a moment at most.
local guard = require "core.guard"

local bounded = {}

local ENGINE_GRACE = 100000 -- instructions in which the engine may finish what it began, once time is up

local function finish(thread, run, ok, ...)
  if coroutine.status(thread) ~= "dead" then return false, "it yields" end
  if ok then return true, ... end
  return false, ..., run.is_late
end

--- As pcall does, within some millions of Lua instructions. A million take about 10 ms.
--- After the error comes whether time ran out.
function bounded.call(millions, callee, ...)
  local thread = coroutine.create(function(...) return callee(...) end)
  local run, may_raise = { is_late = false }, guard.grace(ENGINE_GRACE)
  -- From its first call on, every instruction of a script fails, so that a pcall cannot keep a loop going.
  local function stop()
    run.is_late = true
    debug.sethook(stop, "", 1)
    if may_raise(debug.getinfo(2, "S")) then error("it takes too long", 0) end
  end
  debug.sethook(thread, stop, "", millions * 1000000)
  return finish(thread, run, coroutine.resume(thread, ...))
end

return bounded
