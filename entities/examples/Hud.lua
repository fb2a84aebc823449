--- Shows its `hero`'s coins and lives, and how the game ended.
Hud = class("Hud", Entity)

Hud.defaults = { hero = false, coins = 0, ending = false }

local PLATE = { screen = true, fill = true, radius = 14, color = "#0c0e18b4" }

function Hud:OnSpawn() Events.ListenFor(self, "GameOver") end

function Hud:HandleMessage(msg) self.ending = msg.words end

function Hud:Draw()
  if not self.hero then return end
  Draw.Rect(640, 640, 272, 52, PLATE)
  Draw.Sprite("coin.png", 536, 640, { screen = true })
  local taken = self.hero:GetInventory():Count("coin")
  Draw.Text(("%d/%d"):format(taken, self.coins), 562, 640, { screen = true, size = 24 })
  for life = 1, 3 do
    local alpha = life <= self.hero:GetStats():Get("lives") and 255 or 50
    Draw.Sprite("player.png", 656 + 30 * life, 640, { screen = true, size = 36, alpha = alpha })
  end
  Draw.Text("Arrows to walk, space to jump", 640, 596, { screen = true, align = "center", size = 16, alpha = 170 })
  if not self.ending then return end
  Draw.Rect(640, 480, 620, 96, PLATE)
  Draw.Text(self.ending, 640, 480, { screen = true, align = "center", size = 42, color = "#ffd479" })
end
