-- luacheck: allow defined top, ignore 131
-- What the tests' Lua may call.

--- A spawned rectangle.
function box(x, y, width, height, props)
  props = props or {}
  props.pos, props.width, props.height = { x, y }, width, height
  return CreateEntity(Physics_Rectangle, props):Spawn()
end

--- A spawned circle.
function ball(x, y, radius, props)
  props = props or {}
  props.pos, props.radius = { x, y }, radius
  return CreateEntity(Physics_Circle, props):Spawn()
end

--- A wide static floor whose top is at y = 0.
function floor(props)
  return box(0, -100, 20000, 200, props):SetBodyType("static")
end

function x_of(entity)
  local x = entity:GetPos()
  return x
end

function y_of(entity)
  local _, y = entity:GetPos()
  return y
end

function close(actual, expected, within)
  local fits = math.abs(actual - expected) <= (within or 1e-9)
  if not fits then error(("%s is not within %s of %s"):format(actual, within or 1e-9, expected), 2) end
end

function same(actual, expected)
  if actual ~= expected then error(("%s is not %s"):format(tostring(actual), tostring(expected)), 2) end
end

--- Calls `action`, which must raise an error that has each of the other arguments in it.
function raises(action, ...)
  local ok, message = pcall(action)
  if ok then error("it raised nothing", 2) end
  for _, part in ipairs { ... } do
    if not message:find(part, 1, true) then error(("%q is not in: %s"):format(part, message), 2) end
  end
end
