--- `love benchmarks/love_draw FRAMES`: 5,000 spinning sprites. Its twin, ../scenes/draw.lua, explains the numbers.
local COLUMNS, ROWS = 100, 50
local LEFT, BOTTOM, ACROSS, UP = 46, 17, 12, 14
local SPIN = 2
local DT = 1 / 60

local image
local spinners = {}
local tick, last_tick = 0, 2 + assert(tonumber(arg[2]), "usage: love benchmarks/love_draw FRAMES")

local Spinner = {}
Spinner.__index = Spinner

function Spinner:Think(dt)
  self.angle = self.angle + SPIN * dt
end

function Spinner:Draw()
  love.graphics.draw(image, self.x, 720 - self.y, -self.angle, 1, 1, 4, 4) -- y is down here
end

function love.load()
  local file = assert(io.open(love.filesystem.getSource() .. "/../scenes/spinner.png", "rb"))
  image = love.graphics.newImage(love.filesystem.newFileData(file:read("*a"), "spinner.png"))
  file:close()
  love.graphics.setBackgroundColor(30 / 255, 35 / 255, 48 / 255)
  io.stdout:setvbuf("line")
  for i = 0, COLUMNS * ROWS - 1 do
    local x, y = LEFT + i % COLUMNS * ACROSS, BOTTOM + math.floor(i / COLUMNS) * UP
    spinners[i + 1] = setmetatable({ x = x, y = y, angle = i }, Spinner)
  end
end

function love.update()
  if tick == last_tick then return end
  tick = tick + 1
  if tick == 2 then print("start") end
  if tick == last_tick then print("end") end
  for _, spinner in ipairs(spinners) do
    spinner:Think(DT)
  end
end

function love.draw()
  for _, spinner in ipairs(spinners) do
    spinner:Draw()
  end
end

-- LÖVE's own loop sleeps for a millisecond in each frame, which would count against it.
function love.timer.sleep() end -- luacheck: ignore 122

-- LÖVE's own handler would wait in the window for ever.
function love.errorhandler(message)
  io.stderr:write(debug.traceback(tostring(message), 2), "\n")
  os.exit(1)
end
