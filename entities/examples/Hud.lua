--- Shows its `hero`'s coins and lives, and how the game ended.
Hud = class("Hud", Entity)

Hud.defaults = { hero = false, coins = 0, ending = false }

local PLATE = { screen = true, fill = true, radius = 14, color = "#0c0e18b4" }

function Hud:OnSpawn() Events.ListenFor(self, "GameOver") end

function Hud:HandleMessage(msg) self.ending = msg.words end

function Hud:Draw()
  if not self.hero then return end
  Draw.Rect(156, 676, 272, 52, PLATE)
  Draw.Sprite("coin.png", 52, 676, { screen = true })
  Draw.Text(("%d/%d"):format(self.hero:GetInventory():Count("coin"), self.coins), 78, 676, { screen = true, size = 24 })
  for life = 1, 3 do
    local alpha = life <= self.hero:GetStats():Get("lives") and 255 or 50
    Draw.Sprite("player.png", 172 + 30 * life, 676, { screen = true, size = 36, alpha = alpha })
  end
  Draw.Text("Arrows to walk, space to jump", 1256, 676, { screen = true, align = "right", size = 16, alpha = 170 })
  if not self.ending then return end
  Draw.Rect(640, 480, 620, 96, PLATE)
  Draw.Text(self.ending, 640, 480, { screen = true, align = "center", size = 42, color = "#ffd479" })
end
