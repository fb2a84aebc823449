--- A body shaped as one circle. Unless set, its radius is half the sprite's width × scale, else 16.
---@class Physics_Circle: Body
---@field radius number?
---@field SetRadius fun(self: self, radius: number): self
---@field GetRadius fun(self: self): number
Physics_Circle = class("Physics_Circle", Body)

Physics_Circle:HasShape("circle", { "radius" })
