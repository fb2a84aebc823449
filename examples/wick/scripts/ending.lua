-- The lighthouse shines again, and the score is set against the best.
local effects = require "lib.effects"
local screen = require "lib.screen"

screen.open()
Tilemap { file = "shore.tmx" }:Spawn()
Sound.Play("lullaby.ogg", { loop = true, fade = 2 })

local score, best = Sim.Persist.score or 0, Storage.Get("best", 0)
if score > best then Storage.Set("best", score) end

local sky = Entity():Spawn()

function sky:Firework()
  effects.burst(self:SetPos(math.random(20, 230), math.random(100, 170)), "firework", 70)
  Sound.Play("stomp.ogg", { volume = 0.25, pitch = 0.5 })
end

function sky:Draw()
  screen.text("The ships are safe!", 120, 140, { size = 16 })
  screen.text("Score " .. score, 120, 112, { size = 16, color = screen.FLAME })
  screen.text(score > best and "A new best" or "Best " .. best, 120, 94)
end

Timers.Sequence {
  1,
  function() Entities.Named("lighthouse"):Light() end,
  1,
  function()
    sky:Every(0.7, "Firework")
    Menu { pos = { 120, 74 }, items = { "Play", "Title" } }:Spawn()
  end,
}
Curtain():Spawn():Open()
