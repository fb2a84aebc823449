--- The game's pixels, and its text.
local screen = { WIDTH = 320, HEIGHT = 180, INK = "#1a1430", WAX = "#fff4dc", FLAME = "#ffe066", DIM = "#8f93b5" }

--- Every scene starts with this.
function screen.open()
  Tools.SetEnabled(false)
  Window.SetTitle("Wick")
  Window.SetResolution(screen.WIDTH, screen.HEIGHT)
  Window.SetPixelArt(true)
  Camera.SetPos(screen.WIDTH / 2, screen.HEIGHT / 2)
  Sound.SetVolume(Storage.Get("muted") and 0 or 1)
end

--- Draws text over its shadow. The font is sharp at sizes that are multiples of 8.
function screen.text(text, x, y, options)
  local style = { font = "wick.ttf", size = 8, align = "center", color = screen.WAX, screen = true }
  for key, value in pairs(options or {}) do style[key] = value end
  local color = style.color
  style.color = screen.INK
  Draw.Text(text, x, y - style.size / 8, style)
  style.color = color
  Draw.Text(text, x, y, style)
end

function screen.dim(alpha)
  local style = { fill = true, color = screen.INK, alpha = alpha, screen = true }
  Draw.Rect(screen.WIDTH / 2, screen.HEIGHT / 2, screen.WIDTH, screen.HEIGHT, style)
end

return screen
