--- Swoops down, and flutters up again.
Moth = class("Moth", Enemy)

Moth.defaults = {
  box = { width = 12, height = 8 },
  clips = { idle = { frames = { 9, 10, 11, 10 }, fps = 14 }, flat = { frames = { 12 } } },
}

Moth.static.PATTERN = {
  { tween = { velocity = { 0, -50 } }, seconds = 0.7 },
  { tween = { velocity = { 0, 50 } }, seconds = 1.4 },
  { tween = { velocity = { 0, 0 } }, seconds = 0.7 },
  0.6,
  loop = true,
}
