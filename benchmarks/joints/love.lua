-- What scenes.lua builds with, in LÖVE. Nothing collides, so that only the joints hold.
local P = love.physics
local world = P.newWorld(0, -980)
local ground = P.newBody(world)

local function block(x, y, width, height, mass, angle)
  local body = P.newBody(world, x, y, "dynamic")
  P.newFixture(body, P.newRectangleShape(width, height), mass * P.getMeter() ^ 2 / (width * height)):setGroupIndex(-1)
  body:setAngle(angle or 0)
  return body
end

local function pose(body) return body:getX(), body:getY(), body:getAngle() end
local function launch(body, vx, vy) body:setLinearVelocity(vx, vy) end
local function step() world:update(1 / 60) end

local join = {}

function join.weld(body, other, x, y) P.newWeldJoint(other or ground, body, x, y) end
function join.hinge(body, other, x, y) return P.newRevoluteJoint(other or ground, body, x, y) end
function join.wheel(body, x, y) P.newWheelJoint(ground, body, body:getX(), body:getY(), x, y) end
function join.gear(_, _, ratio, hinge, other_hinge) P.newGearJoint(hinge, other_hinge, -ratio) end

function join.slider(body, x, y)
  P.newPrismaticJoint(ground, body, body:getX(), body:getY(), x, y):setLimitsEnabled(false)
end

function join.locked_hinge(...)
  local hinge = join.hinge(...)
  hinge:setLimits(0, 0)
  hinge:setLimitsEnabled(true)
end

function join.rod(body, other, x, y, other_x, other_y)
  P.newDistanceJoint(body, other or ground, x, y, other_x, other_y)
end

function join.rope(body, other, x, y, other_x, other_y)
  P.newRopeJoint(body, other or ground, x, y, other_x, other_y, math.sqrt((other_x - x) ^ 2 + (other_y - y) ^ 2))
end

function join.pulley(body, other, x, y, other_x, other_y)
  P.newPulleyJoint(body, other, x, y, other_x, other_y, body:getX(), body:getY(), other:getX(), other:getY(), 1)
end

function love.errorhandler(message)
  io.stderr:write(tostring(message), "\n")
  os.exit(1)
end

function love.run()
  print(worst_error(arg[2]))
  return function() return 0 end
end
