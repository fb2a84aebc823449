-- Loads the engine, and serves the host's requests. An answer is true and the results, or false and an error's parts.
local errors = require "errors"
local hooks = require "hooks"
local requests = require "requests"

for _, name in ipairs(...) do require(name) end

local function answer(ok, ...)
  if ok then return true, ... end
  local report = errors.report(...)
  return false, report.message, report.file, report.line, report.traceback
end

return function(request, ...)
  hooks.depth = 0
  return answer(xpcall(requests[request], errors.capture, ...))
end
