-- Serves the host's requests. An answer is true and the results, or false and an error's parts.
local errors = require "errors"
local guard = require "guard"
local host = require "host"
local requests = require "requests"

requests.set_limits = guard.configure

local function answer(ok, ...)
  guard.restart()
  host.cap_memory(false) -- Python hands over the next request outside any protected call
  if ok then return true, ... end
  local report = errors.report(...)
  return false, report.message, report.file, report.line, report.traceback
end

return function(request, ...)
  guard.restart()
  host.cap_memory(true)
  return answer(xpcall(requests[request], errors.capture, ...))
end
