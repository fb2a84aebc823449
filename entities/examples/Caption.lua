--- A line of help at the top of the window.
Caption = class("Caption", Entity)

Caption.defaults = { text = "" }

function Caption:Draw()
  Draw.Text(self.text, 640, 660, { screen = true, align = "center", size = 18, alpha = 200 })
end
