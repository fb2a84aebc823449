--- What is placed from things.tsx. A subclass gives its `clips`, and says what `OnTouch` does to Wick.
Thing = class("Thing", Body)

Thing.defaults = {
  body_type = "static", sensor = true, sprite_fit = "native", layer = 1,
  box = { width = 14, height = 14 },
}

function Thing:initialize()
  self:AddBox(self.box)
  local sheet = LoadSheet("things.png", 16, 16)
  self.animation = self:AddComponent(AnimationComponent { sheet = sheet, clips = self.clips, clip = "idle" })
end

function Thing:OnReload() self.animation:SetClips(self.clips) end

function Thing:OnCollisionBegin(other)
  if other:isInstanceOf(Wick) and other.lit then self:OnTouch(other) end
end

function Thing:Award(points)
  Events.Emit("Scored", { points = points, pos = { self:GetPos() } })
end
