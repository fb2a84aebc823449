--- A platform that goes to and fro. Its object in the map has the `speed`, and the `seconds` of a crossing.
Raft = class("Raft", Physics_Rectangle)

Raft.defaults = { sprite = "raft.png", body_type = "kinematic", one_way = true, speed = 40, seconds = 3 }

function Raft:OnSpawn() self:Sequence { 0.8, "Depart", self.seconds, "Arrive", loop = true } end
function Raft:Depart() self:SetVelocity(self.speed, 0) end

function Raft:Arrive()
  self:SetVelocity(0, 0)
  self.speed = -self.speed
end
