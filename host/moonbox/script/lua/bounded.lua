-- Runs script code that nobody asked to wait for, such as a __tostring, for a moment at most.
local bounded = {}

local ALLOWANCE = 3000000 -- Lua instructions: some tens of milliseconds

bounded.TOO_LONG = "it takes too long"

-- From now on every instruction fails, so that a pcall cannot keep the loop going. The engine finishes what it began.
local function stop()
  debug.sethook(stop, "", 1)
  if not debug.getinfo(2, "S").source:find("^=engine%.") then error(bounded.TOO_LONG, 0) end
end

local function finish(thread, ok, ...)
  if coroutine.status(thread) == "dead" then return ok, ... end
  return false, "it yields"
end

--- As pcall does.
function bounded.call(callee, ...)
  local thread = coroutine.create(function(...) return callee(...) end)
  debug.sethook(thread, stop, "", ALLOWANCE)
  return finish(thread, coroutine.resume(thread, ...))
end

return bounded
