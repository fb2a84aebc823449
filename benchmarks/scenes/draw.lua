--- 5,000 spinning sprites. Its twin is ../love_draw/main.lua, and ../drawing.py looks for them where this puts them.
local COLUMNS, ROWS = 100, 50
local LEFT, BOTTOM, ACROSS, UP = 46, 17, 12, 14 -- pixels; an 8 px sprite's diagonal is 11.3, so none ever overlap
local SPIN = 2 -- radians a second

Spinner = class("Spinner", Entity)

Spinner.defaults = { sprite = "spinner.png" }

function Spinner:Think(dt)
  self:SetAngle(self:GetAngle() + SPIN * dt)
end

for i = 0, COLUMNS * ROWS - 1 do
  CreateEntity(Spinner, { pos = { LEFT + i % COLUMNS * ACROSS, BOTTOM + i // COLUMNS * UP }, angle = i }):Spawn()
end

-- The first frame is untimed, and the last stays in the window to be looked at.
Events.ListenFor(function()
  if Sim.Tick() == 2 then print("start") end
  if Sim.Tick() == 2 + (Sim.Args.frames or 400) then
    print("end")
    Sim.Pause()
  end
end, "Tick")
