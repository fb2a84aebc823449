--- A body shaped as one polygon, convex or concave, in either winding. Its points are from its position.
---@class Physics_Polygon: Body
---@field SetPoints fun(self: self, points: number[][]): self
---@field GetPoints fun(self: self): number[][]
Physics_Polygon = class("Physics_Polygon", Body)

Physics_Polygon:HasShape("polygon", { "points" })
