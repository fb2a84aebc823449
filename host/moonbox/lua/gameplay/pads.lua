-- The names of game pads' buttons and axes, which are SDL's. render/pads.py gives the same ones.
local layouts = require "core.layouts"
local ordered = require "core.ordered"
local validators = require "scripting.validators"

local pads = {}

local BUTTONS = "a b x y back guide start leftstick rightstick leftshoulder rightshoulder dpup dpdown dpleft dpright"

-- "pad_a" is down while any of "pad1_a", "pad2_a" and so on is. Each name has { shared: the first kind, own: a list of
-- the second, pad: the number that a script means when it presses it }.
pads.BUTTONS = {}
for button in BUTTONS:gmatch("%S+") do
  local shared, own = "pad_" .. button, {}
  for pad = 1, layouts.MOST_PADS do
    own[pad] = ("pad%d_%s"):format(pad, button)
    pads.BUTTONS[own[pad]] = { shared = shared, own = own, pad = pad }
  end
  pads.BUTTONS[shared] = pads.BUTTONS[own[1]]
end

--- A pad's stick, from -1 to 1, or its trigger, from 0 to 1.
---@alias PadAxis string
---| "leftx"         # 1 is right
---| "lefty"         # 1 is down, as in SDL and LÖVE
---| "rightx"        # 1 is right
---| "righty"        # 1 is down
---| "lefttrigger"   # 1 is pulled
---| "righttrigger"  # 1 is pulled
---| "triggerleft"   # LÖVE's name for it
---| "triggerright"  # LÖVE's name for it

local AXES = { triggerleft = "lefttrigger", triggerright = "righttrigger" }
for axis in layouts.PAD_AXES:gmatch("%S+") do AXES[axis] = axis end

pads.AXIS = {
  needs = '"leftx", "lefty", "rightx", "righty", "lefttrigger" or "righttrigger"',
  names = AXES,
  parse = function(name) return AXES[name] end,
}

pads.NUMBER = validators.whole(1, layouts.MOST_PADS)

--- By axis, the value of the pad that is pushed furthest, where that is not 0. `all` has each pad's axes, by number.
function pads.furthest(all)
  local found = {}
  for _, axes in ordered.pairs(all) do
    for axis, value in next, axes do
      if math.abs(value) > math.abs(found[axis] or 0) then found[axis] = value end
    end
  end
  return found
end

return pads
