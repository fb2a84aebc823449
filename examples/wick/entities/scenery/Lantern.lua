--- A checkpoint. Wick lights it in passing, or in jumping over.
local effects = require "lib.effects"

Lantern = class("Lantern", Thing)

Lantern.defaults = {
  lit = false, box = { width = 14, height = 128, offset = { 0, 56 } },
  clips = { idle = { frames = { 17 } }, lit = { frames = { 18, 19 }, fps = 5 } },
}

function Lantern:OnTouch(wick)
  if self.lit then return end
  self.lit, wick.checkpoint = true, { self:GetPos() }
  self.animation:Play("lit")
  self:Award(25)
  effects.burst(self, "sparks", 24)
  Sound.Play("light.ogg")
end

function Lantern:Draw()
  local x, y = self:GetPos()
  if self.lit then Draw.Sprite("glow.png", x, y + 2, { layer = 0 }) end
end
