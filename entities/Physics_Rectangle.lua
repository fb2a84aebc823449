--- A body shaped as one box. A side that is not set is the sprite's × scale, else 32.
---@class Physics_Rectangle: Body
---@field width number?
---@field height number?
---@field SetWidth fun(self: self, width: number): self
---@field GetWidth fun(self: self): number
---@field SetHeight fun(self: self, height: number): self
---@field GetHeight fun(self: self): number
Physics_Rectangle = class("Physics_Rectangle", Body)

Physics_Rectangle:HasShape("box", { "width", "height" })
