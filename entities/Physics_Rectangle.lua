--- A body shaped as one box. A side that is not set is the sprite's × scale, else 32.
---@class Physics_Rectangle: Body
---@field shape BoxShape its own shape
Physics_Rectangle = class("Physics_Rectangle", Body)

Physics_Rectangle:HasShape("box", { "width", "height" })
