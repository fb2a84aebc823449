--- Someone's character: a hitbox and a sprite, and no components.
local players = require "engine.net.players"

---@class Player: Physics_Character
Player = class("Player", Physics_Character)

Player.defaults = { sprite = "player.png" }

--- Whether this player holds a key or a mouse button. The server knows, and so does the player's own machine.
---@param key Key
---@return boolean
function Player:IsDown(key) return players.has_key(self, "IsDown", "held", key) end

--- Whether it went down between the tick before and this one, even if it is up again.
---@param key Key
---@return boolean
function Player:WasPressed(key) return players.has_key(self, "WasPressed", "pressed", key) end

--- How far this player pushes a stick or a trigger, on any pad.
---@param axis PadAxis
---@return number
function Player:Axis(axis) return players.axis(self, axis) end

--- Where this player's mouse points.
---@return number x, number y the world point under this player's mouse
function Player:MousePos() return players.mouse(self) end
