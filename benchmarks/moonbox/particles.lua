-- Ten streams fill the window. Lives are short, so that each has its 2,000 particles by the tenth tick.
for i = 1, 10 do
  local stream = ParticleComponent {
    sprite = "dot.png", rate = 12000, life = 1 / 6, area = { 110, 600 }, speed = { 50, 150 + i }, gravity = -400,
    color = { "#ffffff", "#ffffff80" }, size = { 8, 4 },
  }
  Entity { x = 35 + i * 110, y = 360 }:Spawn():AddComponent(stream)
end
