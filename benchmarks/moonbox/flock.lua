-- 200 birds, each of which looks for its neighbours in every tick, and steers with them and clear of the nearest.
Worlds[1]:SetGravity(0, 0)
Worlds[1]:SetCollides("bird", "bird", false)
local SIGHT, ROOM, SPEED, SIDE = 60, 25, 120, 1000

local Bird = class("Bird", Physics_Circle)
Bird.defaults = { radius = 4, group = "bird" }
local seen, looks = 0, 0
function Bird:Think()
  local x, y = self:GetPos()
  local vx, vy = self:GetVelocity()
  local ax, ay = (SIDE / 2 - x) * 0.002, (SIDE / 2 - y) * 0.002
  for _, other in ipairs(Query(Bird):Near(x, y, SIGHT):All()) do
    if other ~= self then
      local ox, oy = other:GetPos()
      local ovx, ovy = other:GetVelocity()
      local dx, dy = ox - x, oy - y
      local pull = dx * dx + dy * dy < ROOM * ROOM and -0.3 or 0.002
      ax, ay, seen = ax + dx * pull + (ovx - vx) * 0.01, ay + dy * pull + (ovy - vy) * 0.01, seen + 1
    end
  end
  vx, vy, looks = vx + ax, vy + ay, looks + 1
  local scale = SPEED / math.sqrt(vx * vx + vy * vy)
  self:SetVelocity(vx * scale, vy * scale)
end

for _ = 1, 200 do
  local x, y, angle = random() * SIDE, random() * SIDE, random() * 2 * math.pi
  Bird { pos = { x, y }, velocity = { SPEED * math.cos(angle), SPEED * math.sin(angle) } }:Spawn()
end
function check() return seen / looks end
