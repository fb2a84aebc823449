--- Static terrain: a line through points, solid from both sides, with smooth joins. Its points are from its position.
---@class Physics_Chain: Body
---@field SetPoints fun(self: self, points: number[][]): self
---@field GetPoints fun(self: self): number[][]
---@field SetLoop fun(self: self, loop: boolean): self
---@field IsLoop fun(self: self): boolean
Physics_Chain = class("Physics_Chain", Body)

Physics_Chain.defaults = { body_type = "static" }

Physics_Chain:HasShape("chain", { "points", "loop" })
