--- A body shaped as one polygon, convex or concave, in either winding. Its points are from its position.
---@class Physics_Polygon: Body
---@field shape PolygonShape its own shape
Physics_Polygon = class("Physics_Polygon", Body)

Physics_Polygon:HasShape("polygon", { "points" })
