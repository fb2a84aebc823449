--- Stops the game's world. It lives in another, so it goes on thinking.
local controls = require "lib.controls"
local screen = require "lib.screen"

PauseMenu = class("PauseMenu", Menu)

PauseMenu.defaults = { pos = { 160, 96 }, items = { "Resume", "Sound", "Fullscreen", "Title" } }

function PauseMenu:Think()
  if controls.pressed("pause") then return self:Pause(not Worlds[1]:IsPaused()) end
  if Worlds[1]:IsPaused() then super.Think(self) end
end

function PauseMenu:Pause(paused)
  Worlds[1]:SetPaused(paused)
  self.selected = 1
  self.music:SetVolume(paused and 0.3 or 1, 0.3)
  Sound.Play("select.ogg")
end

function PauseMenu:Resume() self:Pause(false) end

function PauseMenu:Draw()
  if not Worlds[1]:IsPaused() then return end
  screen.dim(180)
  screen.text("Paused", 160, 122, { size = 16 })
  super.Draw(self)
end
