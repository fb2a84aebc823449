--- The sky, which keeps up with the camera, and a line of help.
Sky = class("Sky", Entity)

Sky.defaults = { sprite = "sky.png", pos = { 640, 360 }, scale = 1.1, layer = -10, help = "" }

function Sky:Think()
  self:SetPos(Camera.GetPos())
end

function Sky:Draw()
  Draw.Text(self.help, 640, 690, { screen = true, align = "center", size = 18, alpha = 200 })
end
