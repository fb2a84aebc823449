--- `love benchmarks/love SCENE TICKS` prints the seconds that the ticks took, then the scene's result.
--- A scene is a module beside this one, with `tick(dt)` and `result()`.
local METRE = 32 -- pixels
local DT = 1 / 60

-- LÖVE's own handler wants a window.
function love.errorhandler(message)
  io.stderr:write(debug.traceback(tostring(message), 2), "\n")
  os.exit(1)
end

function love.run()
  local name, ticks = arg[2], arg[3] -- after the folder
  ticks = assert(tonumber(ticks), "usage: love benchmarks/love SCENE TICKS")
  love.physics.setMeter(METRE)
  local scene = require(name)
  scene.tick(DT) -- untimed in both engines: it finishes building the world

  local start = love.timer.getTime()
  for _ = 1, ticks do
    scene.tick(DT)
  end
  local seconds = love.timer.getTime() - start

  print(seconds, scene.result())
  return function() return 0 end -- the main loop: it quits at once
end
