--- Keeps its anchors no more than `length` apart.
---@class RopeJoint: Joint
RopeJoint = class("RopeJoint", Joint)

require("engine.physics.joint_settings").define(RopeJoint, {
  kind = "rope", spans = true,
  settings = { "anchor", "other_anchor", "length" },
})
