--- `Sim.Args.bees` entities, each awake and thinking; or, with `Sim.Args.idle`, each with nothing to do.
local COLUMNS, SPACING = 100, 40

Bee = class("Bee", Physics_Circle)

Bee.defaults = { radius = 4, hp = 10 }

if not Sim.Args.idle then
  function Bee:Think()
    local x, y = self:GetPos()
    self:ApplyForce(self.home_x - x, self.home_y - y)
  end
end

local hatched = 0

function Hatch(count)
  for i = hatched, hatched + count - 1 do
    local x, y = i % COLUMNS * SPACING, i // COLUMNS * SPACING
    CreateEntity(Bee, { pos = { x + 1 + i % 8, y }, home_x = x, home_y = y }):Spawn()
  end
  hatched = hatched + count
end

Worlds[1]:SetGravity(0, -1e-3) -- too weak to keep anything awake
Hatch(Sim.Args.bees)
