--- Lets its entity slide along `axis`, and not turn. `limits` and `rate` are in pixels along it.
---@class SliderJoint: Joint
SliderJoint = class("SliderJoint", Joint)

require("engine.physics.joint_settings").define(SliderJoint, {
  kind = "slider", axis = { 1.0, 0.0 },
  settings = { "anchor", "other_anchor", "axis", "limits", "rate", "stiffness", "damping" },
})
