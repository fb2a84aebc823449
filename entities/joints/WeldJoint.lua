--- Makes two bodies move as one. With a `stiffness`, it flexes at `anchor`.
---@class WeldJoint: Joint
WeldJoint = class("WeldJoint", Joint)

require("engine.physics.joint_settings").define(WeldJoint, {
  kind = "weld",
  settings = { "anchor", "other_anchor", "stiffness", "damping" },
})
