--- Builds four static walls around the space from (0, 0) to (width, height).
local THICKNESS = 100

return function(width, height, friction)
  local function wall(x, y, w, h)
    local props = { pos = { x, y }, width = w, height = h, friction = friction, body_type = "static" }
    CreateEntity(Physics_Rectangle, props):Spawn()
  end
  wall(width / 2, -THICKNESS / 2, width + 2 * THICKNESS, THICKNESS)
  wall(width / 2, height + THICKNESS / 2, width + 2 * THICKNESS, THICKNESS)
  wall(-THICKNESS / 2, height / 2, THICKNESS, height)
  wall(width + THICKNESS / 2, height / 2, THICKNESS, height)
end
