--- The fade between two scenes.
local screen = require "lib.screen"

Curtain = class("Curtain", Entity)

function Curtain:Open() self:Tween({ alpha = 0 }, 0.5, { done = "Remove" }) end

function Curtain:Close(scene, seconds)
  self:SetAlpha(0):Tween({ alpha = 255 }, seconds, { ease = "in_cubic", done = function() Sim.LoadScene(scene) end })
end

function Curtain:Draw() screen.dim(self:GetAlpha()) end
