-- Runs script code that nobody asked to wait for, such as a __tostring, for a moment at most.
local grace = require "core.grace"

local bounded = {}

local ENGINE_GRACE = 100000 -- instructions in which the engine may finish what it began, once time is up

bounded.TOO_LONG = "it takes too long"

-- From its first call on, every instruction of a script fails, so that a pcall cannot keep a loop going.
local function stopper()
  local may_raise = grace(ENGINE_GRACE)
  local function stop()
    debug.sethook(stop, "", 1)
    if may_raise(debug.getinfo(2, "S")) then error(bounded.TOO_LONG, 0) end
  end
  return stop
end

local function finish(thread, ok, ...)
  if coroutine.status(thread) == "dead" then return ok, ... end
  return false, "it yields"
end

--- As pcall does, within some millions of Lua instructions. A million take about 10 ms.
function bounded.call(millions, callee, ...)
  local thread = coroutine.create(function(...) return callee(...) end)
  debug.sethook(thread, stopper(), "", millions * 1000000)
  return finish(thread, coroutine.resume(thread, ...))
end

return bounded
