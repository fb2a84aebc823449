--- Static terrain: a line through points, solid from both sides, with smooth joins. Its points are from its position.
---@class Physics_Chain: Body
---@field shape ChainShape its own shape
Physics_Chain = class("Physics_Chain", Body)

Physics_Chain.defaults = { body_type = "static" }

Physics_Chain:HasShape("chain", { "points", "loop" })
