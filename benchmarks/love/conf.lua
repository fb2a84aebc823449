local NEEDED = { physics = true, timer = true }

function love.conf(config)
  for name in pairs(config.modules) do
    config.modules[name] = NEEDED[name] or false
  end
end
