-- Football for two, or more. One runs `moonbox serve scripts/football.lua`, and the other the line that it prints.

-- Every party makes the pitch for itself.
local function wall(x, y, width, height, color)
  Physics_Rectangle { pos = { x, y }, width = width, height = height, body_type = "static", color = color }:Spawn()
end

wall(640, 20, 1280, 80, "#3f6b4f")
wall(640, 760, 1280, 80)
wall(-40, 360, 80, 880)
wall(1320, 360, 80, 880)
Physics_Rectangle { pos = { 40, 214 }, width = 100, height = 10, angle = -0.15, body_type = "static" }:Spawn()
Physics_Rectangle { pos = { 1240, 214 }, width = 100, height = 10, angle = 0.15, body_type = "static" }:Spawn()
Backdrop { pos = { 640, 360 } }:Spawn()
Caption { text = "Arrows to run and jump, space to kick. First to five." }:Spawn()

Events.ListenFor(function() Sound.Play("coin.wav") end, "Goal")
Net.SetPlayerClasses(Striker)

-- What moves is the server's, and is shared.
if Net.IsServer() then
  Net.Spawn(Physics_Circle {
    name = "ball", pos = { 640, 420 }, radius = 20, sprite = "ball.png", mass = 0.4, restitution = 0.7, drag = 0.3,
  })
  Net.Spawn(Referee()):Enlist(Net.Spawn(Striker { name = "host" }))
end
