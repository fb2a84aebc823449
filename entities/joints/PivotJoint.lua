--- A hinge at `anchor`. `limits` are angles, `rate` drives it, and `stiffness` springs it back.
---@class PivotJoint: Joint
PivotJoint = class("PivotJoint", Joint)

require("engine.physics.joint_settings").define(PivotJoint, {
  kind = "pivot",
  settings = { "anchor", "other_anchor", "limits", "rate", "stiffness", "damping" },
})
