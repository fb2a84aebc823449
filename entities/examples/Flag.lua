--- The end of the level.
Flag = class("Flag", Physics_Rectangle)

Flag.defaults = { sprite = "flag.png", body_type = "static", sensor = true, reached = false }

function Flag:OnCollisionBegin(other)
  if self.reached or not other:isInstanceOf(Astronaut) then return end
  self.reached = true
  Sound.Play("win.wav")
  Events.Emit("GameOver", { words = ("You made it in %.1f s"):format(Sim.Time()) })
end
