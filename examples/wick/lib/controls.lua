--- What the keys and the pad mean.
local controls = {}

local KEYS = {
  left = { "left", "scan:a", "pad_dpleft" },
  right = { "right", "scan:d", "pad_dpright" },
  up = { "up", "scan:w", "pad_dpup" },
  down = { "down", "scan:s", "pad_dpdown" },
  jump = { "space", "up", "scan:w", "pad_a" },
  confirm = { "return", "space", "pad_a" },
  pause = { "escape", "p", "pad_start" },
}

function controls.held(action) return Input.IsDown(unpack(KEYS[action])) end
function controls.pressed(action) return Input.WasPressed(unpack(KEYS[action])) end

--- From -1, left, to 1.
function controls.direction()
  local keys = (controls.held("right") and 1 or 0) - (controls.held("left") and 1 or 0)
  return keys ~= 0 and keys or Input.Axis("leftx")
end

return controls
