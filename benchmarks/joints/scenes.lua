-- Machines that strain a joint, for stiffness.py. It puts moonbox.lua or love.lua in front, so both build the same.
-- A scene gives a function that measures its error now. Where a joint's other body is nil, it is the world.
local scenes = {}

local TICKS = 600
local HEAVY = 100 -- times the mass that carries it

local function point_of(body, x, y)
  local centre_x, centre_y, angle = pose(body)
  return centre_x + x * math.cos(angle) - y * math.sin(angle), centre_y + x * math.sin(angle) + y * math.cos(angle)
end

local function distance(body, x, y)
  local own_x, own_y = pose(body)
  return math.sqrt((own_x - x) ^ 2 + (own_y - y) ^ 2)
end

--- Links in a line from the origin, each joined to the one before.
local function row(count, length, thickness, angle, joint)
  local links, dx, dy = {}, length * math.cos(angle), length * math.sin(angle)
  for i = 1, count do
    links[i] = block((i - 0.5) * dx, (i - 0.5) * dy, length, thickness, 1, angle)
    joint(links[i], links[i - 1], (i - 1) * dx, (i - 1) * dy)
  end
  return links
end

local function stray_of(body)
  local x, y = pose(body)
  return function() return distance(body, x, y) end
end

--- Welds a heavy load to a body, to one side of it.
local function burden(body, x, y)
  join.weld(block(x, y, 40, 40, HEAVY), body, x, y)
end

function scenes.cantilever() return stray_of(row(4, 32, 32, 0, join.weld)[4]) end

function scenes.thin_welds() return stray_of(row(8, 40, 6, 0, join.weld)[8]) end

function scenes.pole() return stray_of(row(6, 40, 10, math.rad(80), join.locked_hinge)[6]) end

function scenes.chain()
  local links = row(30, 20, 5, 0, join.hinge)
  return function()
    local widest = 0
    for i = 2, #links do
      local x1, y1 = point_of(links[i - 1], 10, 0)
      local x2, y2 = point_of(links[i], -10, 0)
      widest = math.max(widest, math.sqrt((x2 - x1) ^ 2 + (y2 - y1) ^ 2))
    end
    return widest
  end
end

--- A double pendulum, let go level, with a heavy end. Gives how much longer than 100 each of its arms is.
local function pendulum(joint)
  local light, heavy = block(100, 0, 10, 10, 1), block(200, 0, 10, 10, HEAVY)
  joint(light, nil, 100, 0, 0, 0)
  joint(heavy, light, 200, 0, 100, 0)
  return function() return distance(light, 0, 0) - 100, distance(heavy, pose(light)) - 100 end
end

function scenes.rod()
  local stretches = pendulum(join.rod)
  return function()
    local upper, lower = stretches()
    return math.max(math.abs(upper), math.abs(lower))
  end
end

function scenes.rope()
  local stretches = pendulum(join.rope)
  return function() return math.max(stretches()) end
end

function scenes.slider()
  local carriage = block(0, 0, 40, 20, 1)
  join.slider(carriage, 1, 0)
  burden(carriage, 50, 0)
  return function() return math.abs(select(2, pose(carriage))) end
end

function scenes.wheel()
  local wheel, weight = block(0, 0, 20, 20, 1), block(0, 100, 20, 20, HEAVY)
  join.wheel(wheel, 1, 0)
  join.rod(weight, wheel, 0, 100, 0, 0)
  launch(weight, 100, 0)
  return function() return math.abs(select(2, pose(wheel))) end
end

function scenes.gear()
  local lever, pinion = block(50, 0, 100, 10, HEAVY), block(0, 100, 40, 40, 1)
  join.gear(pinion, lever, -5, join.hinge(pinion, nil, 0, 100), join.hinge(lever, nil, 0, 0))
  return function() return math.deg(math.abs(select(3, pose(pinion)) + 5 * select(3, pose(lever)))) end
end

function scenes.pulley()
  local left, right = block(-200, 0, 20, 20, HEAVY), block(400, 0, 20, 20, HEAVY)
  local length = distance(left, -200, 3000) + distance(right, 200, 3000)
  join.pulley(left, right, -200, 3000, 200, 3000)
  launch(left, -300, 0)
  return function() return distance(left, -200, 3000) + distance(right, 200, 3000) - length end
end

function worst_error(name)
  local measure, worst = scenes[name](), 0
  for _ = 1, TICKS do
    step()
    local now = measure()
    assert(now == now, "the error is not a number")
    worst = math.max(worst, now)
  end
  return worst
end
