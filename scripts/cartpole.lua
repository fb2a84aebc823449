-- A pole on a cart. Balance it with the arrow keys, or let examples/balance.py learn to, through `Gym`.
local MIDDLE, RAIL, REACH = 640, 240, 480
local LENGTH = Sim.Args.length or 240
local PUSH = 1500
local FALLEN = math.rad(15)

Worlds[1]:SetSleeping(false)
Physics_Rectangle {
  pos = { MIDDLE, RAIL - 26 }, width = 2 * REACH + 100, height = 8, body_type = "static", color = "#39405a",
}:Spawn()

local cart = Physics_Rectangle { name = "cart", pos = { MIDDLE, RAIL }, width = 100, height = 40, mass = 1 }:Spawn()
cart:AddComponent(SliderJoint { limits = { -REACH, REACH }, visible = false })

local tilt = (math.random() - 0.5) / 10
local pole = Physics_Rectangle {
  name = "pole", width = 10, height = LENGTH, mass = 0.1, color = "#e8b04a", angle = tilt,
  pos = { MIDDLE - math.sin(tilt) * LENGTH / 2, RAIL + math.cos(tilt) * LENGTH / 2 },
}:Spawn()
pole:AddComponent(PivotJoint { other = cart, anchor = { MIDDLE, RAIL } })

-- From -1 at the rail's left end to 1 at its right.
local function place()
  return (cart:GetPos() - MIDDLE) / REACH
end

Gym = { actions = 2 }

function Gym.Act(action)
  cart:ApplyForce(action == 1 and -PUSH or PUSH, 0)
end

function Gym.Observe()
  return { place(), cart:GetVelocity() / REACH, pole:GetAngle(), pole:GetAngularVelocity() }
end

function Gym.Reward()
  return 1
end

function Gym.Done()
  return math.abs(pole:GetAngle()) > FALLEN or math.abs(place()) > 0.9
end

Events.ListenFor(function()
  if Input.IsDown("left") then Gym.Act(1) end
  if Input.IsDown("right") then Gym.Act(2) end
  if Input.WasPressed("space") then Sim.Restart() end
end, "Tick")
