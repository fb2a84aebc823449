-- The way into keeping/, which only the live engine loads.
local requests = require "requests"

function requests.keeping(name, ...)
  return require("keeping.requests")[name](...)
end
