--- The hero: a candle who runs, jumps and stomps. Once snuffed out, it starts again at the last lantern.
local controls = require "lib.controls"
local effects = require "lib.effects"

Wick = class("Wick", Physics_Character)

Wick.defaults = {
  sprite_fit = "native", layer = 2, walk_speed = 100, jump_speed = 260, step_height = 2,
  walk_acceleration = 1100, air_acceleration = 800,
  lit = true, combo = 0, since_ground = 0, since_press = math.huge,
}

local GRACE = 0.1 -- seconds by which a jump may be late off a ledge, or early for a landing
local SHORT_HOP = 110 -- the upward speed that is left when the button is let go
local WATER_LINE = 8

function Wick:OnSpawn()
  self.checkpoint = { self:GetPos() }
  self.animation = self:AddComponent(AnimationComponent { sheet = LoadSheet("wick.json"), clip = "idle" })
  self:Relight()
end

function Wick:Think(dt)
  if not self.lit then return end
  if self:IsGrounded() and self.since_ground > GRACE then self:Land() end
  self.since_ground = self:IsGrounded() and 0 or self.since_ground + dt
  self.since_press = controls.pressed("jump") and 0 or self.since_press + dt
  self:Steer()
  if select(2, self:GetPos()) < WATER_LINE then self:Snuff() end
end

function Wick:Steer()
  local direction = controls.direction()
  self:Move(direction)
  if direction ~= 0 then self:SetFlipX(direction < 0) end
  if self.since_press < GRACE and self.since_ground < GRACE then self:Leap() end

  local vx, vy = self:GetVelocity()
  if self.jumping and not controls.held("jump") then
    self.jumping = false
    self:SetVelocity(vx, math.min(vy, SHORT_HOP))
  end
  local on_foot = direction == 0 and "idle" or "run"
  self.animation:Play(self:IsGrounded() and on_foot or vy > 0 and "jump" or "fall")
end

function Wick:Leap()
  self:Launch(self.jump_speed)
  self.jumping = true
  effects.burst(self, "dust", 5)
  Sound.Play("jump.ogg")
end

function Wick:Launch(speed)
  self:SetVelocity(self:GetVelocity(), speed)
  self.jumping, self.since_ground, self.since_press = false, GRACE, GRACE
  self:Squash(0.7)
end

function Wick:Land()
  self.combo = 0
  self:Squash(1.35)
  effects.burst(self, "dust", 8)
end

--- Springs back from being so many times as wide, with the same area.
function Wick:Squash(width)
  self:SetStretch(width, 1 / width):Tween({ stretch = { 1, 1 } }, 0.25, { ease = "out_back" })
end

function Wick:Snuff()
  if not self.lit then return end
  self.lit = false
  self:SetSensor(true):SetVelocity(0, 220)
  self.animation:Play("out")
  self:RemoveComponent(self.embers)
  effects.burst(self, "smoke", 24)
  Sound.Play("snuff.ogg")
  Camera.Follow(nil)
  Camera.Shake(5, 0.4)
  self:After(1, "Relight")
end

function Wick:Relight()
  self.lit = true
  self:SetSensor(false):SetPos(self.checkpoint):SetVelocity(0, 0)
  self.embers = effects.add(self, "embers")
  effects.burst(self, "sparks", 16)
  Camera.Follow(self, { lag = 0.2, offset = { 30, 10 } })
end

function Wick:Draw()
  local x, y = self:GetPos()
  if self.lit then Draw.Sprite("glow.png", x, y + 6, { layer = 1 }) end
end
