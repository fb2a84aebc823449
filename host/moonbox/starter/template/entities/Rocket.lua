--- The player's rocket. Change anything here and save: the running game follows.
Rocket = class("Rocket", Physics_Rectangle)

Rocket.defaults = {
  sprite = "rocket.png", width = 36, height = 56, drag = 0.6,
  thrust = 900, -- pixels a second, gained each second
  turn_speed = 4, -- radians a second
  stars = 0,
  time = 0,
}

function Rocket:Think(dt)
  if Input.IsDown("left", "a") then
    self:SetAngularVelocity(self.turn_speed)
  elseif Input.IsDown("right", "d") then
    self:SetAngularVelocity(-self.turn_speed)
  else
    self:SetAngularVelocity(self:GetAngularVelocity() * 0.7)
  end

  self.burning = Input.IsDown("up", "w", "space")
  if self.burning then
    local angle, force = self:GetAngle(), self:GetMass() * self.thrust
    self:ApplyForce(-math.sin(angle) * force, math.cos(angle) * force)
  end

  if Entities.Count(Star) > 0 then self.time = self.time + dt end
  if Input.WasPressed("r") then Sim.Restart() end
end

function Rocket:DrawFlame()
  local x, y = self:GetPos()
  local angle = self:GetAngle()
  for puff = 1, 4 do
    local behind = 26 + puff * (7 + 2 * math.random())
    Draw.Circle(x + math.sin(angle) * behind, y - math.cos(angle) * behind, 11 - 2 * puff, {
      fill = true, color = "#ffb454", alpha = 280 - 50 * puff,
    })
  end
end

function Rocket:Draw()
  if self.burning then self:DrawFlame() end
  local score = ("Stars %d    %.1f s"):format(self.stars, self.time)
  Draw.Text(score, 1256, 616, { screen = true, align = "right", size = 28 })
  local words = Entities.Count(Star) > 0 and "Up burns, left and right steer" or "You have them all! R starts again"
  Draw.Text(words, 1256, 580, { screen = true, align = "right" })
end
