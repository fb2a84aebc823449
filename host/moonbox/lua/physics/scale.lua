-- How large a pixel is in each world. Tolerances are given in pixels, of which a metre has 100.
local state = require "core.state"

local scale = {}

scale.PIXELS_IN_A_METRE = 100

--- World units in a pixel, for a world's number.
function scale.pixel(world)
  return state.worlds[world].metre / scale.PIXELS_IN_A_METRE
end

return scale
