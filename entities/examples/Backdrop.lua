--- A picture so far away that it nearly keeps up with the camera.
Backdrop = class("Backdrop", Entity)

Backdrop.defaults = { sprite = "sky.png", scale = 1.25, layer = -1, drift = 0.08 }

-- After the tick, because the camera moves in it.
function Backdrop:OnSpawn() Events.ListenFor(self, "AfterTick") end

function Backdrop:HandleMessage()
  local x, y = Camera.GetPos()
  self:SetPos(x - (x - 640) * self.drift, y)
end
