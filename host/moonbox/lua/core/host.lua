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

for name in next, functions do
  host[name] = function(...) return answer(pcall(functions[name], ...)) end
end

host.now = functions.now -- seconds; it cannot fail, and the profiler needs it to be quick

return host
