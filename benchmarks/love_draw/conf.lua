function love.conf(config)
  config.window.width, config.window.height = 1280, 720
  config.window.x, config.window.y = 0, 0
  config.window.vsync = 0
  config.modules.audio, config.modules.sound, config.modules.joystick = false, false, false
end
