--- The fade between two scenes. It has a world of its own, so that no pause holds it.
local screen = require "lib.screen"

Curtain = class("Curtain", Entity)

function Curtain:initialize() self:SetWorld(CreateWorld {}) end
function Curtain:Open() self:Tween({ alpha = 0 }, 0.5, { done = "Remove" }) end

function Curtain:Close(scene, seconds)
  self:SetAlpha(0):Tween({ alpha = 255 }, seconds, { ease = "in_cubic", done = function() Sim.LoadScene(scene) end })
end

function Curtain:Draw()
  if not Sim.IsStopped() then screen.dim(self:GetAlpha()) end -- a stopped level is there to be looked at
end
