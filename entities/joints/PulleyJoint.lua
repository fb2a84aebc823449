--- A rope from its entity over `wheel` and `other_wheel` to the other. It pulls, and can go slack.
---@class PulleyJoint: Joint
PulleyJoint = class("PulleyJoint", Joint)

require("engine.physics.joint_settings").define(PulleyJoint, {
  kind = "pulley", spans = true, has_wheels = true,
  settings = { "anchor", "other_anchor", "wheel", "other_wheel", "ratio", "length" },
})
