--- What all joints have: `other`, `max_force`, `break_force`, `collide` and `visible`. It goes with either body.
local components = require "engine.entities.components"
local fault = require "engine.core.fault"
local joints = require "engine.physics.joints"
local records = require "engine.entities.records"
local sync = require "engine.physics.sync"

---@class Joint: Component
---@field other Entity? what it holds its entity to; nil is the world
Joint = class("Joint", Component)

components.behave(Joint, {
  check = function(joint)
    fault.raise("%s is no kind of joint. Use or subclass one such as PivotJoint.", joint.class.name)
  end,
})

--- What it bore in the last step, which is what `break_force` limits. For a motor or a gear, a torque.
---@return number
function Joint:GetForce()
  sync.flush()
  return joints.force(records.of(components.COMPONENT, self, "GetForce"))
end
