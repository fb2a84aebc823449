-- The way into checking/, for `moonbox check`.
local requests = require "requests"

function requests.checking(name, ...)
  return require("export").these(require("checking.requests")[name](...))
end
