--- A figure of capsules on hinges, facing right. This entity is its torso, and `limbs` has the rest by name.
Ragdoll = class("Ragdoll", Body)

Ragdoll.defaults = { color = "#8fb8ff", skin = "#ffd9b0", trousers = "#5a6aa8", group = "ragdoll", friction = 0.4 }

-- Name, what it hangs from, the hinge and the far end (from the torso), radius, limits, and the field of its colour.
local LIMBS = {
  { "head", nil, { 0, 28 }, { 0, 42 }, 12, { -0.6, 0.6 }, "skin" },
  { "far arm", nil, { 0, 18 }, { -4, -8 }, 5, { -1, 3 } },
  { "far hand", "far arm", { -4, -8 }, { -4, -32 }, 4.5, { 0, 2.4 }, "skin" },
  { "far thigh", nil, { 0, -22 }, { -3, -54 }, 7, { -0.4, 2 }, "trousers" },
  { "far shin", "far thigh", { -3, -54 }, { -6, -86 }, 6, { -2.3, 0 }, "trousers" },
  { "near thigh", nil, { 0, -22 }, { 6, -54 }, 7, { -0.6, 1.8 }, "trousers" },
  { "near shin", "near thigh", { 6, -54 }, { 8, -86 }, 6, { -2.3, 0 }, "trousers" },
  { "near arm", nil, { 0, 18 }, { 8, -7 }, 5, { -1.3, 2.7 } },
  { "near hand", "near arm", { 8, -7 }, { 18, -29 }, 4.5, { 0, 2.3 }, "skin" },
}

local MUSCLE = 150 -- damping of each hinge

function Ragdoll:initialize()
  self:AddSegment { from = { 0, -16 }, to = { 0, 16 }, radius = 11 }
end

function Ragdoll:AddLimb(name, parent, hinge, tip, radius, limits, paint)
  local x, y = self:GetPos()
  local limb = CreateEntity(Body, {
    name = name, pos = { x, y }, color = self[paint] or { self:GetColor() }, layer = name:find("far") and -1 or 1,
    group = self:GetGroup(), friction = self:GetFriction(), velocity = { self:GetVelocity() },
  })
  if name == "head" then
    limb:AddCircle { radius = radius, offset = tip }
  else
    limb:AddSegment { from = hinge, to = tip, radius = radius }
  end
  limb:Spawn():AddComponent(PivotJoint {
    other = self.limbs[parent] or self, anchor = { x + hinge[1], y + hinge[2] }, limits = limits, damping = MUSCLE,
    visible = false,
  })
  self.limbs[name] = limb
end

function Ragdoll:OnSpawn()
  self.world:SetCollides(self:GetGroup(), self:GetGroup(), false)
  self.limbs = {}
  for _, limb in ipairs(LIMBS) do self:AddLimb(table.unpack(limb, 1, 7)) end
end

function Ragdoll:OnRemove()
  for _, limb in pairs(self.limbs or {}) do limb:Remove() end
end
