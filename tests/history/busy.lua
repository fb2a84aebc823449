-- Follows random_play.lua in a scene, and adds what that keeps out: a pile, rays, breaking joints, churn and a menu.
-- luacheck: globals Act Score
Physics_Rectangle { pos = { 0, 8000 }, width = 900, height = 40, body_type = "static" }:Spawn()
Score = 0

local Pebble = class("Pebble", Physics_Circle)
Pebble.defaults = { radius = 12, restitution = 0.3 }

function Pebble:OnSpawn()
  self.seen = { rays = 0 }
  self:Sequence { 0.3, { tween = { alpha = 100 }, seconds = 0.2 }, 0.5 + math.random(), "Remove" }
end

function Pebble:Think()
  local x, y = self:GetPos()
  if Worlds[1]:Raycast(x, y, x, y - 30) then self.seen.rays = self.seen.rays + 1 end
  self.near, self.naps, self.clock = Query(Pebble):Near(x, y, 40):Count(), self:IsSleeping(), os.time() > 0
  if Input.IsDown "up" then self:ApplyForce(0, 2000) end
end

function Pebble:OnCollisionBegin(other, contact)
  Score = Score + math.floor(contact.impulse) + #self:GetContacts()
  if other.class == Pebble and math.random() < 0.2 and not self:GetComponent(RopeJoint) and other:IsValid() then
    self:AddComponent(RopeJoint { other = other, break_force = 3000 })
  end
end

Query(Pebble):AddForce("-x", 0)
Timers.Every(0.1, function() Pebble { pos = { math.random(-40, 40), 8100 } }:Spawn() end)
Timers.Every(0.15, Act)

local menu = CreateWorld {}
Physics_Circle { world = menu }:Spawn()
Timers.Every(0.4, function() menu:SetPaused(not menu:IsPaused()) end)
