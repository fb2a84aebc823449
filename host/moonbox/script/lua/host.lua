-- The host's functions, listed in script/host.py. No Python object, not even an exception, gets past this file.
local functions = ...

local host = {}

local function answer(ok, ...)
  if not ok then error(..., 0) end
  return ...
end

for name, call in next, functions do
  host[name] = function(...) return answer(call(...)) end
end

return host
