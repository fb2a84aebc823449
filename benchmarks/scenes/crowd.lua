--- swarm.lua, with one force for the whole query in place of each circle's Think. Its twin is ../love/swarm.lua.
local COLUMNS, ROWS = 100, 50
local SPACING = 40 -- pixels; more than two radii and two of the widest swings, so no circles ever touch
local STIFFNESS, DAMPING = 10, 0.2 -- for a mass of 1
local GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5)) -- scatters directions alike in every Lua, as math.random would not

Bob = class("Bob", Physics_Circle)

Bob.defaults = { radius = 4, mass = 1 }

--- The amplitude that its energy amounts to, which does not depend on where in a swing it is.
function Bob:Swing()
  local x, y = self:GetPos()
  local vx, vy = self:GetVelocity()
  return math.sqrt((x - self.home_x) ^ 2 + (y - self.home_y) ^ 2 + (vx ^ 2 + vy ^ 2) / STIFFNESS)
end

Worlds[1]:SetGravity(0, 0):SetSleeping(false)

for i = 0, COLUMNS * ROWS - 1 do
  local home_x, home_y = i % COLUMNS * SPACING, i // COLUMNS * SPACING
  local swing, angle = 8 + i % 8, i * GOLDEN_ANGLE
  local pos = { home_x + swing * math.cos(angle), home_y + swing * math.sin(angle) }
  CreateEntity(Bob, { pos = pos, home_x = home_x, home_y = home_y }):Spawn()
end

Query(Bob):AddForce(
  ("%g * (home_x - x) - %g * vx"):format(STIFFNESS, DAMPING),
  ("%g * (home_y - y) - %g * vy"):format(STIFFNESS, DAMPING)
)

function Result()
  local bobs, total = Entities.OfType(Bob), 0
  for _, bob in ipairs(bobs) do
    total = total + bob:Swing()
  end
  return total / #bobs
end
