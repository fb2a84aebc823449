-- Holds a body to the pointer. The joint is the kernel's alone: it takes no slot of the entity, and no save has it.
local anchors = require "physics.anchors"
local kernel = require "core.kernel"
local layouts = require "core.layouts"
local lifecycle = require "entities.lifecycle"
local mass = require "physics.mass"
local motion = require "entities.motion"
local ordered = require "core.ordered"
local pausing = require "entities.pausing"
local scale = require "physics.scale"
local state = require "core.state"
local sync = require "physics.sync"

local grab = {}

local PULL, LIFT = 20000, 3000 -- pixels a second squared: for the body, and for all that is joined to it
local STEADYING = 0.9 -- of its spin, kept each tick
local NONE = {}

local held -- { body, anchor, strength, x, y, slots }

local function joined_to(body)
  local bodies, seen = { body }, { [body] = true }
  local function meet(other)
    if not other or seen[other] or other.body_type ~= "dynamic" then return end
    seen[other], bodies[#bodies + 1] = true, other
  end
  for _, each in ipairs(bodies) do
    for _, component in ipairs(each.components or NONE) do meet(component.joint and anchors.other(component)) end
    for joint in next, each._joined or NONE do meet(joint.owner) end
  end
  table.sort(bodies, ordered.by_creation) -- a sum's last digit depends on its order
  return bodies
end

local function strength_for(body)
  local strength = mass.of(body) * PULL
  for _, each in ipairs(joined_to(body)) do strength = strength + mass.of(each) * LIFT end
  return strength * scale.pixel(body.world)
end

--- The record that is held, its held point in its own frame, and the pointer's x and y.
function grab.held()
  if held and held.slots == state.by_slot then return held.body, held.anchor, held.x, held.y end
end

function grab.release()
  if grab.held() then kernel.calls.kernel_set_joints(layouts.JointDef.pack {}, 1) end
  held = nil
end

function grab.pull(x, y)
  if not grab.held() then return end
  held.x, held.y = x, y
  sync.flush()
  kernel.calls.kernel_set_joints(layouts.JointDef.pack {
    id = 0, kind = layouts.JointKind.DISTANCE, slot = held.body._slot, anchor = held.anchor, other_anchor = { x, y },
    collide = true, max_force = held.strength, break_force = math.huge,
  }, 1)
end

--- `anchor` is the held point, in the body's own frame.
function grab.hold(body, anchor, x, y)
  if grab.held() ~= body then grab.release() end
  held = { body = body, anchor = anchor, strength = strength_for(body), slots = state.by_slot }
  grab.pull(x, y)
end

function grab.take(body, x, y)
  grab.release()
  motion.current(body)
  grab.hold(body, { anchors.to_world({ x = 0, y = 0, angle = -body.angle }, { x - body.x, y - body.y }) }, x, y)
end

function grab.steady()
  local body = grab.held()
  if not body or pausing.holds(body) then return end
  if body.body_type == "dynamic" then motion.changing(body).spin = body.spin * STEADYING end
end

lifecycle.on_leave(function(record)
  if record == grab.held() then grab.release() end
end)

return grab
