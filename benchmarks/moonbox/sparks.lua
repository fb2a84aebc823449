-- As particles.lua, with the default look: dots of 6 pixels, here in a colour that fades.
for i = 1, 10 do
  local stream = ParticleComponent {
    rate = 12000, life = 1 / 6, area = { 110, 600 }, speed = { 50, 150 + i }, gravity = -400,
    color = { "#ffee88", "#ff440000" },
  }
  Entity { x = 35 + i * 110, y = 360 }:Spawn():AddComponent(stream)
end
