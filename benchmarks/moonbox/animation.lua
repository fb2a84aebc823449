-- The coins are 8 pixels across, as the draw scene's sprites are.
local sheet, clips = LoadSheet("coin_spin.png", 32, 32), { spin = { frames = { 1, 2, 3, 4, 5, 6 }, fps = 12 } }
for i = 0, 999 do
  local coin = Entity { pos = { 16 + i % 40 * 32, 16 + i // 40 * 28 }, scale = 0.25 }:Spawn()
  coin:AddComponent(AnimationComponent { sheet = sheet, clips = clips, speed = 0.8 + i / 2500 }):Play("spin")
end
