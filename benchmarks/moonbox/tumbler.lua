-- A square drum turns, with 500 boxes in it. None may get out.
local drum = Body { body_type = "kinematic", angular_velocity = 0.5 }
for _, side in ipairs { -310, 310 } do
  drum:AddBox { offset = { side, 0 }, width = 20, height = 640 }
  drum:AddBox { offset = { 0, side }, width = 640, height = 20 }
end
drum:Spawn()

local boxes = {}
for i = 0, 499 do
  local pos = { i % 25 * 20 - 240 + random() * 2, i // 25 * 20 - 240 }
  boxes[i + 1] = Physics_Rectangle { pos = pos, width = 14, height = 14 }:Spawn()
end

function check()
  local cos, sin = math.cos(drum:GetAngle()), math.sin(drum:GetAngle())
  return #boxes * mean(boxes, function(box)
    local x, y = box:GetPos()
    return math.max(math.abs(x * cos + y * sin), math.abs(y * cos - x * sin)) < 300 and 1 or 0
  end)
end
