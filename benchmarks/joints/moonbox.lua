-- What scenes.lua builds with, in moonbox. Nothing collides, so that only the joints hold.
Worlds[1]:SetCollides("parts", "parts", false)

local function block(x, y, width, height, mass, angle)
  local props = { pos = { x, y }, width = width, height = height, mass = mass, angle = angle, group = "parts" }
  return Physics_Rectangle(props):Spawn()
end

local function pose(body)
  local x, y = body:GetPos()
  return x, y, body:GetAngle()
end

local function launch(body, vx, vy) body:SetVelocity(vx, vy) end
local function step() Sim.Step() end

local join = {}

function join.weld(body, other, x, y) body:AddComponent(WeldJoint { other = other, anchor = { x, y } }) end
function join.hinge(body, other, x, y) return body:AddComponent(PivotJoint { other = other, anchor = { x, y } }) end
function join.locked_hinge(...) join.hinge(...):SetLimits { 0, 0 } end
function join.slider(body, x, y) body:AddComponent(SliderJoint { axis = { x, y } }) end
function join.wheel(body, x, y) body:AddComponent(WheelJoint { axis = { x, y } }) end
function join.gear(body, other, ratio) body:AddComponent(GearJoint { other = other, ratio = ratio }) end

function join.rod(body, other, x, y, other_x, other_y)
  body:AddComponent(DistanceJoint { other = other, anchor = { x, y }, other_anchor = { other_x, other_y } })
end

function join.rope(body, other, x, y, other_x, other_y)
  body:AddComponent(RopeJoint { other = other, anchor = { x, y }, other_anchor = { other_x, other_y } })
end

function join.pulley(body, other, x, y, other_x, other_y)
  body:AddComponent(PulleyJoint { other = other, wheel = { x, y }, other_wheel = { other_x, other_y } })
end
