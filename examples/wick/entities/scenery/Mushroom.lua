--- Throws Wick high into the air.
Mushroom = class("Mushroom", Thing)

Mushroom.defaults = {
  speed = 400, box = { width = 14, height = 10, offset = { 0, -3 } },
  clips = { idle = { frames = { 21 } } },
}

function Mushroom:OnTouch(wick)
  wick:Launch(self.speed)
  self:SetStretch(1.5, 0.6):Tween({ stretch = { 1, 1 } }, 0.6, { ease = "out_elastic" })
  Sound.Play("bounce.ogg")
end
