-- The way into reload/, whose modules only the live engine loads, and only once a file has changed.
local requests = require "requests"

for _, name in ipairs { "try_out", "compare", "merge" } do
  requests[name] = function(...) return require("reload.stage")[name](...) end
end

function requests.prepare_reload()
  require "reload.stage"
  require("reload.engines").prepare()
  return ""
end
