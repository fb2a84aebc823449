-- While a frame is drawn the world may be read, not changed: a run must come out the same with or without a window.
local fault = require "core.fault"
local state = require "core.state"

local readonly = {}

--- For a call that changes the world, before it does.
function readonly.check(call)
  if state.drawing then fault.raise("%s cannot be called from Draw, which only draws. Move it to Think.", call) end
end

return readonly
