--- Lets the mouse pick bodies up, on a joint of limited strength.
Hand = class("Hand", Entity)

Hand.defaults = { strength = 6e4, reach = 6 }

local function is_loose(body) return body:GetBodyType() == "dynamic" end

function Hand:Grab(x, y)
  local body = Query(Body):Near(x, y, self.reach):Where(is_loose):First()
  self.grip = body and body:AddComponent(DistanceJoint { anchor = { x, y }, length = 0, max_force = self.strength })
end

function Hand:Think()
  local x, y = Input.MousePos()
  if Input.WasPressed("mouse1") and not self.grip then self:Grab(x, y) end
  local held = self.grip and self.grip.entity
  if held and held:IsValid() and Input.IsDown("mouse1") then return self.grip:SetOtherAnchor(x, y) end
  if held and held:IsValid() then held:RemoveComponent(self.grip) end
  self.grip = nil
end
