--- The platformer's hero. Falling out of the level costs a life, and the last one ends the game.
Astronaut = class("Astronaut", PlayerClient)

Astronaut.defaults = { width = 26, height = 48, sprite_fit = "native", layer = 2, walk_speed = 260, jump_speed = 540 }

local LOST_BELOW = -150 -- pixels

local function is_down(key, other) return Input.IsDown(key) or Input.IsDown(other) end

function Astronaut:OnSpawn()
  self.start = { self:GetPos() }
  self:GetStats():Define("lives", { max = 3 })
end

function Astronaut:Think()
  local direction = (is_down("right", "d") and 1 or 0) - (is_down("left", "a") and 1 or 0)
  self:Move(direction)
  if direction ~= 0 then self:SetFlipX(direction < 0) end
  if (Input.WasPressed("space") or Input.WasPressed("up")) and self:Jump() then Sound.Play("jump.wav") end
  if select(2, self:GetPos()) < LOST_BELOW then self:Fall() end
end

function Astronaut:Fall()
  if self:GetStats():Add("lives", -1):Get("lives") > 0 then return self:SetPos(self.start):SetVelocity(0, 0) end
  Events.Emit("GameOver", { words = "Lost in space" })
  self:Remove()
end
