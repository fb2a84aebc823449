--- A footballer. The server moves it, by the keys of whoever it belongs to.
Striker = class("Striker", Player)

Striker.defaults = { width = 26, height = 48, sprite_fit = "native", mass = 4, walk_speed = 340, jump_speed = 600 }

local KICK_REACH, KICK_X, KICK_Y = 64, 560, 520 -- pixels; pixels a second

function Striker:Holds(key)
  if self.name == "host" then return Input.IsDown(key) end
  return self:IsDown(key)
end

function Striker:Think()
  local direction = (self:Holds("right") and 1 or 0) - (self:Holds("left") and 1 or 0)
  self:Move(direction)
  if direction ~= 0 then self:SetFlipX(direction < 0) end
  if self:Holds("up") then self:Jump() end
  if self:Holds("space") then self:Kick(Entities.Named("ball")) end
end

function Striker:Kick(ball)
  if not ball then return end
  local x, y = self:GetPos()
  local ball_x, ball_y = ball:GetPos()
  if (ball_x - x) ^ 2 + (ball_y - y) ^ 2 > KICK_REACH ^ 2 then return end
  ball:SetVelocity(ball_x < x and -KICK_X or KICK_X, KICK_Y)
end
