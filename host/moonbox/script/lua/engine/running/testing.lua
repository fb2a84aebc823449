-- Only `moonbox test` loads testing/.
local requests = require "requests"

function requests.testing(name, ...)
  return require("testing.requests")[name](...)
end
