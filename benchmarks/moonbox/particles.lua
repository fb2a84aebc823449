-- Ten fountains, each with 2,000 particles in the air from the first frame on.
for i = 1, 10 do
  local fountain = ParticleComponent {
    sprite = "dot.png", rate = 1000, life = 2, speed = { 200, 500 }, spread = 0.8, gravity = -400,
    color = { "#ffffff", "#ffffff80" }, size = { 8, 4 },
  }
  Entity { x = 150 + i * 90, y = 380 }:Spawn():AddComponent(fountain)
end
Sim.Step(120)
