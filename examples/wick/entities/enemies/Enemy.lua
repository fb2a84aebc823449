--- A creature that follows its class's `PATTERN`. It snuffs Wick out, unless Wick comes from above.
local effects = require "lib.effects"

Enemy = class("Enemy", Thing)

Enemy.defaults = {
  body_type = "kinematic", flip_x = true,
  box = { width = 12, height = 10, offset = { 0, -3 } }, -- smaller than it looks, to be kind
}

local STOMP_HEIGHT = 5 -- of Wick's centre over the enemy's
local REBOUND = 240

function Enemy:OnSpawn() self.pattern = self:Sequence(self.class.PATTERN) end
function Enemy:GetFacing() return self:IsFlipX() and -1 or 1 end
function Enemy:Turn() self:SetFlipX(not self:IsFlipX()) end

function Enemy:Rest()
  self:SetVelocity(0, 0)
  self.animation:Play("idle")
end

function Enemy:OnTouch(wick)
  if not self.pattern:IsValid() then return end
  if select(2, wick:GetPos()) < select(2, self:GetPos()) + STOMP_HEIGHT then return wick:Snuff() end
  wick:Launch(REBOUND)
  wick.combo = wick.combo + 1
  self:Award(50 * wick.combo)
  self:Flatten()
end

function Enemy:Flatten()
  self.pattern:Cancel()
  self.animation:Play("flat")
  self:SetBodyType("static"):SetSensor(true):Tween({ alpha = 0 }, 0.6, { ease = "in_cubic", done = "Remove" })
  effects.burst(self, "smoke", 12)
  Sound.Play("stomp.ogg")
  Camera.Shake(2, 0.2)
end
