-- The host's functions; see bridge/host.py. No Python object, not even an exception, gets past this file.
local functions = require "functions"

local host = {}

local function answer(returned, status, ...)
  if not returned then -- such as a signal handler's exception, which is raised again once Lua has unwound
    if type(status) == "string" then error(status, 0) end
    functions.escape(status)
    error("Interrupted.", 0)
  end
  if not status then error(..., 0) end
  if status == 1 then functions.restore_cap() end -- the host lifted the memory cap to hand these over
  return ...
end

host.intercept = nil -- history's: it gets a function's name, the function and its arguments, and answers in its place

local function offer(name, call)
  host[name] = function(...)
    if host.intercept then return host.intercept(name, call, ...) end
    return call(...)
  end
end

for name in next, functions do
  offer(name, function(...) return answer(pcall(functions[name], ...)) end)
end
offer("read_clock", function(name, ...) return os[name](...) end)

host.now = functions.now -- seconds; it cannot fail, and the profiler needs it to be quick

return host
