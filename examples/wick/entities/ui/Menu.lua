--- A list to choose from. Each of its `items` names the method that choosing it calls.
local controls = require "lib.controls"
local screen = require "lib.screen"

Menu = class("Menu", Entity)

Menu.defaults = { items = { "Play", "Sound", "Fullscreen", "Quit" }, selected = 1 }

local LINE_HEIGHT = 12

function Menu:Think()
  local step = (controls.pressed("down") and 1 or 0) - (controls.pressed("up") and 1 or 0)
  if step ~= 0 then
    self.selected = (self.selected + step - 1) % #self.items + 1
    Sound.Play("select.ogg")
  elseif controls.pressed("confirm") then
    self[self.items[self.selected]](self)
  end
end

function Menu:Draw()
  local x, y = self:GetPos()
  for i, item in ipairs(self.items) do
    local label = item == "Sound" and (Storage.Get("muted") and "Sound off" or "Sound on") or item
    local is_selected = i == self.selected
    local color = is_selected and screen.FLAME or screen.WAX
    screen.text(is_selected and "- " .. label .. " -" or label, x, y - (i - 1) * LINE_HEIGHT, { color = color })
  end
end

function Menu:Play()
  Sim.Persist.score = 0
  self:Leave("wood")
end

function Menu:Sound()
  Storage.Set("muted", not Storage.Get("muted"))
  Sound.SetVolume(Storage.Get("muted") and 0 or 1)
end

function Menu:Fullscreen() Window.SetFullscreen(not Window.IsFullscreen()) end
function Menu:Title() self:Leave("main") end
function Menu:Quit() Sim.Quit() end

function Menu:Leave(scene)
  Curtain():Spawn():Close(scene, 0.4)
  Sound.Play("light.ogg")
  self:Remove()
end
