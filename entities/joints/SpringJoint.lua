--- Pushes or pulls its anchors toward `length` apart, and stops them at `limits`.
---@class SpringJoint: Joint
SpringJoint = class("SpringJoint", Joint)

require("engine.physics.joint_settings").define(SpringJoint, {
  kind = "spring", spans = true, frequency = 1.5, damping_ratio = 0,
  settings = { "anchor", "other_anchor", "length", "stiffness", "damping", "limits" },
})
