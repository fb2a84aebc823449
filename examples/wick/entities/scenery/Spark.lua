--- Something to gather.
local effects = require "lib.effects"

Spark = class("Spark", Thing)

Spark.defaults = { clips = { idle = { frames = { 13, 14, 15, 16 }, fps = 8 } } }

function Spark:OnTouch()
  self:Award(10)
  effects.burst(self, "sparks", 8)
  Sound.Play("spark.ogg", { pitch = 0.95 + math.random() * 0.1 })
  self:Remove()
end
