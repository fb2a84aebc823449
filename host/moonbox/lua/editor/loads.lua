-- The forces on a body in the last step: its free-body diagram.
local joints = require "physics.joints"
local kernel = require "core.kernel"
local layouts = require "core.layouts"
local mass = require "physics.mass"
local motion = require "entities.motion"
local state = require "core.state"
local sync = require "physics.sync"

local loads = {}

local SIZE, at = layouts.Load.size, layouts.Load.at

local KINDS = {}
for name, number in next, layouts.LoadKind do KINDS[number] = name:lower() end

local function title_of(kind, source)
  if kind == "joint" then return source == 0 and "hand" or joints.with_id(source).joint end
  local other = (kind == "contact" or kind == "friction") and state.by_slot[source]
  return other and ("%s: %s"):format(kind, other.name or "#" .. other.id) or kind
end

--- A list of { kind, title, x, y, fx, fy }, gravity first. x and y are from the body's position.
function loads.on(body)
  if not (body.shapes and body.spawned and body.body_type == "dynamic") then return {} end
  sync.flush()
  local world, weight = state.worlds[body.world], mass.of(motion.current(body)) * body.gravity_scale
  local to_x, to_y = mass.lever(body, body.x, body.y)
  local found = {
    {
      kind = "gravity", title = "gravity", x = -to_x, y = -to_y,
      fx = weight * world.gravity_x, fy = weight * world.gravity_y,
    },
  }
  local rows, size = kernel.take("RESULTS", kernel.calls.kernel_loads(body._slot, state.tick))
  for row = 1, size, SIZE do
    local kind, point, force = KINDS[rows[row + at.kind]], row + at.point, row + at.force
    found[#found + 1] = {
      kind = kind, title = title_of(kind, rows[row + at.source]),
      x = rows[point] - body.x, y = rows[point + 1] - body.y, fx = rows[force], fy = rows[force + 1],
    }
  end
  return found
end

return loads
