--- A rod: it keeps its anchors `length` apart, or within `limits`.
---@class DistanceJoint: Joint
DistanceJoint = class("DistanceJoint", Joint)

require("engine.physics.joint_settings").define(DistanceJoint, {
  kind = "distance", spans = true,
  settings = { "anchor", "other_anchor", "length", "limits" },
})
