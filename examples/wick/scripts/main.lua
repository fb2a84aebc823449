-- Wick: a candle carries its flame to a dark lighthouse. This is the title; wood, cliffs and ending follow.
local screen = require "lib.screen"

screen.open()
Tilemap { file = "shore.tmx" }:Spawn()
Sound.Play("lullaby.ogg", { loop = true, fade = 1 })

local wick = Entity { pos = { 192, 40 } }:Spawn()
wick:AddComponent(AnimationComponent { sheet = LoadSheet("wick.json"), clip = "idle" })

function wick:Draw()
  Draw.Sprite("glow.png", 192, 46)
  screen.text("Wick", 130, 144, { size = 40, color = screen.FLAME })
  screen.text("The lighthouse has gone out", 128, 116)
  screen.text(("Best %05d"):format(Storage.Get("best", 0)), 315, 172, { align = "right", color = screen.FLAME })
  screen.text("Arrows run   Space jumps   Esc pauses", 88, 38, { color = screen.DIM })
end

Menu { pos = { 128, 99 } }:Spawn()
Curtain():Spawn():Open()
