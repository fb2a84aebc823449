--- Someone's character: a hitbox and a sprite, and no components.
---@class Player: Physics_Character
Player = class("Player", Physics_Character)

Player.defaults = { sprite = "player.png" }
