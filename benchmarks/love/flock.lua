world = P.newWorld(0, 0, false)
local SIGHT, ROOM, SPEED, SIDE, RADIUS = 60, 25, 120, 1000, 4

local birds, seen, looks = {}, 0, 0
for i = 1, 200 do
  local x, y, angle = random() * SIDE, random() * SIDE, random() * 2 * math.pi
  local body, fixture = add("dynamic", x, y, P.newCircleShape(RADIUS))
  body:setLinearVelocity(SPEED * math.cos(angle), SPEED * math.sin(angle))
  fixture:setGroupIndex(-1)
  birds[i] = body
end

local bird, x, y, vx, vy, ax, ay
local function notice(fixture)
  local other = fixture:getBody()
  local ox, oy = other:getPosition()
  local dx, dy = ox - x, oy - y
  if other ~= bird and dx * dx + dy * dy <= (SIGHT + RADIUS) ^ 2 then
    local ovx, ovy = other:getLinearVelocity()
    local pull = dx * dx + dy * dy < ROOM * ROOM and -0.3 or 0.002
    ax, ay, seen = ax + dx * pull + (ovx - vx) * 0.01, ay + dy * pull + (ovy - vy) * 0.01, seen + 1
  end
  return true
end
return function()
  for i = 1, #birds do
    bird = birds[i]
    x, y = bird:getPosition()
    vx, vy = bird:getLinearVelocity()
    ax, ay = (SIDE / 2 - x) * 0.002, (SIDE / 2 - y) * 0.002
    world:queryBoundingBox(x - SIGHT, y - SIGHT, x + SIGHT, y + SIGHT, notice)
    vx, vy, looks = vx + ax, vy + ay, looks + 1
    local scale = SPEED / math.sqrt(vx * vx + vy * vy)
    bird:setLinearVelocity(vx * scale, vy * scale)
  end
end, function() return seen / looks end
