-- A bob on a rod, let go from rest. It notes how long its first swing takes.
local PIVOT_X, PIVOT_Y = 640, 660
local length, angle = Sim.Args.length or 400, math.rad(Sim.Args.degrees or 30)

local bob = Physics_Circle {
  name = "bob", radius = 24, mass = 1, color = "#e8b04a",
  pos = { PIVOT_X + length * math.sin(angle), PIVOT_Y - length * math.cos(angle) },
}:Spawn()
bob:AddComponent(DistanceJoint { other_anchor = { PIVOT_X, PIVOT_Y } })

local last_x = bob:GetPos()

-- It reaches the bottom after a quarter of its period.
Events.ListenFor(function(msg)
  local x = bob:GetPos()
  if x < PIVOT_X and not Period then Period = 4 * (Sim.Time() - msg.dt * (PIVOT_X - x) / (last_x - x)) end
  last_x = x
end, "AfterTick")
