--- Puts players on sides and keeps the score, on the server; and shows the score, everywhere.
Referee = class("Referee", Entity)

local SIDES = { left = { x = 320, color = "#8fd0ff" }, right = { x = 960, color = "#ffb38a" } }
local GOAL_DEPTH, GOAL_HEIGHT = 70, 200 -- pixels, from the window's side and bottom
local TO_WIN = 5

function Referee:OnSpawn()
  self:NewMatch()
  Events.ListenFor(self, "PlayerJoined")
end

function Referee:NewMatch()
  self:SetShared("left", 0):SetShared("right", 0):SetShared("winner", nil)
end

function Referee:HandleMessage(msg) self:Enlist(msg.player) end

function Referee:Enlist(striker)
  local is_left_full = Query(Striker):Tagged("left"):Count() > Query(Striker):Tagged("right"):Count()
  local side = is_left_full and "right" or "left"
  striker:AddTag(side):SetColor(SIDES[side].color):SetPos(SIDES[side].x, 120):SetFlipX(is_left_full)
end

function Referee:Think()
  local ball = Entities.Named("ball")
  if not ball then return end
  local x, y = ball:GetPos()
  if y > GOAL_HEIGHT or math.abs(x - 640) < 640 - GOAL_DEPTH then return end
  ball:SetPos(640, 420):SetVelocity(0, 0):SetAngularVelocity(0)
  if not self.winner then self:Score(x < 640 and "right" or "left") end
end

function Referee:Score(side)
  self:SetShared(side, self[side] + 1)
  Net.Emit("Goal", { side = side })
  if self[side] == TO_WIN then self:SetShared("winner", side):After(4, "NewMatch") end
end

function Referee:Draw()
  local text = self.winner and ("The %s side wins"):format(self.winner) or ("%d : %d"):format(self.left, self.right)
  Draw.Text(text, 640, 620, { screen = true, align = "center", size = 48 })
  local mine = Net.IsServer() and Entities.Named("host") or Net.LocalPlayer()
  if not mine then return end
  local x, y = mine:GetPos()
  Draw.Text("you", x, y + 42, { align = "center", size = 14 })
end
