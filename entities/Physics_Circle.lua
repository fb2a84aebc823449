--- A body shaped as one circle. Unless set, its radius is half the sprite's width × scale, else 16.
---@class Physics_Circle: Body
---@field shape CircleShape its own shape
Physics_Circle = class("Physics_Circle", Body)

Physics_Circle:HasShape("circle", { "radius" })
