world = P.newWorld(0, -980, false)
local drum = P.newBody(world, 0, 0, "kinematic")
drum:setAngularVelocity(0.5)
for _, side in ipairs { -310, 310 } do
  P.newFixture(drum, P.newRectangleShape(side, 0, 20, 640)):setFriction(0.5)
  P.newFixture(drum, P.newRectangleShape(0, side, 640, 20)):setFriction(0.5)
end

local boxes = {}
for i = 0, 499 do
  local x, y = i % 25 * 20 - 240 + random() * 2, math.floor(i / 25) * 20 - 240
  boxes[i + 1] = add("dynamic", x, y, P.newRectangleShape(14, 14))
end

return nil, function()
  return #boxes * mean(boxes, function(box)
    local x, y = drum:getLocalPoint(box:getPosition())
    return math.max(math.abs(x), math.abs(y)) < 300 and 1 or 0
  end)
end
