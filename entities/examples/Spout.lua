--- Drops things from above, and takes the oldest away so that the world never fills.
Spout = class("Spout", Entity)

Spout.defaults = { interval = 0.3, most = 70, wait = 0, dropped = {} }

local GEM_COLORS = { "#7be0c3", "#8fb8ff", "#f59ac2", "#ffd479" }

local function something()
  local roll = math.random()
  if roll < 0.45 then return CreateEntity(Crate) end
  if roll < 0.75 then return CreateEntity(Physics_Circle, { sprite = "ball.png", radius = 18, restitution = 0.6 }) end
  return CreateEntity(Physics_Rectangle, { sprite = "gem.png", scale = 0.55, color = GEM_COLORS[math.random(4)] })
end

function Spout:Think(dt)
  self.wait = self.wait - dt
  if self.wait > 0 then return end
  self.wait = self.interval

  local x, y = self:GetPos()
  local thing = something():SetPos(x + math.random(-300, 300), y):SetAngularVelocity(math.random(-4, 4)):Spawn()
  table.insert(self.dropped, thing)
  if #self.dropped > self.most then table.remove(self.dropped, 1):Remove() end
end
