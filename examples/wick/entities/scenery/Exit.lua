--- The end of a level. Its object in the map names the next `scene`.
Exit = class("Exit", Physics_Rectangle)

Exit.defaults = { body_type = "static", sensor = true }

function Exit:OnCollisionBegin(other)
  if other:isInstanceOf(Wick) and other.lit then Events.Emit("Finished", { scene = self.scene }) end
end
