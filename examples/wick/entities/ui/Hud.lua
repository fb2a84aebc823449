--- Keeps and shows the score, and a bonus for speed that runs down.
local screen = require "lib.screen"

Hud = class("Hud", Entity)

Hud.defaults = { title = "", score = 0, bonus = 900 }

function Hud:OnSpawn()
  Events.ListenFor(self, "Scored")
  Events.ListenFor(self, "Finished")
  self.countdown = self:Every(1, "CountDown")
  Popup { text = self.title, pos = { 160, 130 }, size = 16, seconds = 2.5, screen = true }:Spawn()
end

function Hud:CountDown() self.bonus = math.max(0, self.bonus - 10) end

function Hud:HandleMessage(msg)
  if msg.type == "Scored" then
    self.score = self.score + msg.points
    Popup { text = msg.points, pos = msg.pos }:Spawn()
  elseif msg.type == "Finished" and self.countdown:IsValid() then
    self:Finish(msg.scene)
  end
end

function Hud:Finish(scene)
  self.countdown:Cancel()
  self.score = self.score + self.bonus
  Sim.Persist.score = self.score
  Popup { text = "Bonus " .. self.bonus, pos = { 160, 110 }, size = 16, seconds = 2.5, screen = true }:Spawn()
  Sound.Play("fanfare.ogg")
  Curtain():Spawn():Close(scene, 1.5)
end

function Hud:Draw()
  screen.text(("Score %05d"):format(self.score), 6, 172, { align = "left" })
  screen.text(("Bonus %03d"):format(self.bonus), 315, 172, { align = "right", color = screen.FLAME })
end
