--- Walks to a wall or a drop, and back.
Beetle = class("Beetle", Enemy)

Beetle.defaults = {
  speed = 28,
  clips = { idle = { frames = { 1 } }, walk = { frames = { 1, 2, 3 } }, flat = { frames = { 4 } } },
}

Beetle.static.PATTERN = { "Walk", { wait_until = "IsAtEdge" }, "Rest", 0.5, "Turn", loop = true }

function Beetle:Walk()
  self:SetVelocity(self:GetFacing() * self.speed, 0)
  self.animation:Play("walk")
end

function Beetle:IsAtEdge()
  local x, y = self:GetPos()
  local ahead = x + 9 * self:GetFacing()
  local level = { groups = "level" }
  return Worlds[1]:Raycast(x, y, ahead, y, level) or not Worlds[1]:Raycast(ahead, y, ahead, y - 12, level)
end
