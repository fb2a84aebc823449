--- Turns its entity `ratio` times for each turn of `other`. Meshed cogs have a negative one.
---@class GearJoint: Joint
GearJoint = class("GearJoint", Joint)

require("engine.physics.joint_settings").define(GearJoint, {
  kind = "gear", spans = true,
  settings = { "ratio" },
})
