--- Crouches as a warning, then hops to and fro.
Frog = class("Frog", Enemy)

Frog.defaults = {
  body_type = "dynamic", sensor = false, fixed_rotation = true, hop = { 55, 250 },
  mass = 100, -- so that Wick does not push it off its course
  clips = { idle = { frames = { 5, 6 }, fps = 3 }, hop = { frames = { 7 } }, flat = { frames = { 8 } } },
}

Frog.static.PATTERN = {
  0.9,
  { tween = { stretch = { 1.3, 0.8 } }, seconds = 0.3, ease = "out_quad" },
  "Hop",
  { tween = { stretch = { 1, 1 } }, seconds = 0.3 },
  { wait_until = "HasLanded" },
  "Rest",
  "Turn",
  loop = true,
}

function Frog:Hop()
  self:SetStretch(0.8, 1.3):SetVelocity(self:GetFacing() * self.hop[1], self.hop[2])
  self.animation:Play("hop")
end

function Frog:HasLanded()
  local x, y = self:GetPos()
  return Worlds[1]:Raycast(x, y, x, y - 9, { groups = "level" })
end
