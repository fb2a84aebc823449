--- Rain: in each tick 50 drops begin to fall, and the 50 oldest of 2,000 go. Its twin is ../love/churn.lua.
local EACH_TICK, ALIVE = 50, 2000

Drop = class("Drop", Physics_Circle)

Drop.defaults = { radius = 4 }

Cloud = class("Cloud", Entity)

Cloud.defaults = { drops = {}, made = 0 }

function Cloud:Think()
  for column = 1, EACH_TICK do
    local place = self.made % ALIVE + 1
    if self.drops[place] then self.drops[place]:Remove() end
    self.drops[place] = CreateEntity(Drop, { pos = { column * 20, 1000 }, velocity = { 0, -600 } }):Spawn()
    self.made = self.made + 1
  end
end

Worlds[1]:SetSleeping(false)
CreateEntity(Cloud):Spawn()

function Result() return Entities.Count(Drop) end
