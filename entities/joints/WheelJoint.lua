--- A wheel on `other`, sprung along `axis` within `limits`. `rate` drives it.
---@class WheelJoint: Joint
WheelJoint = class("WheelJoint", Joint)

require("engine.physics.joint_settings").define(WheelJoint, {
  kind = "wheel", axis = { 0.0, 1.0 }, frequency = 2, damping_ratio = 0.4,
  settings = { "anchor", "other_anchor", "axis", "limits", "rate", "stiffness", "damping" },
})
