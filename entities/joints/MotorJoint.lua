--- Turns its entity at `rate` radians a second against `other`, with a torque of up to `max_force`.
---@class MotorJoint: Joint
MotorJoint = class("MotorJoint", Joint)

require("engine.physics.joint_settings").define(MotorJoint, {
  kind = "motor",
  settings = { "rate" },
})
