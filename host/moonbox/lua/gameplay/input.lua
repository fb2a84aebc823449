-- Input: the keys and the mouse, worked by a hand or by a script.
local camera = require "render.camera"
local environment = require "scripting.environment"
local events = require "entities.events"
local host = require "core.host"
local keys = require "gameplay.keys"
local state = require "core.state"
local validators = require "scripting.validators"

-- `held` and `pressed` are sets of keys, `news` is the messages that the next tick begins with, and the mouse is in
-- window pixels.
local function reset()
  state.input = { held = {}, pressed = {}, news = {}, mouse_x = 640.0, mouse_y = 360.0 }
end
reset()

local function message(key, down)
  local input, button = state.input, keys.BUTTONS[key]
  if not button then return { type = down and "KeyDown" or "KeyUp", key = key } end
  local x, y = camera.to_world(input.mouse_x, input.mouse_y)
  return {
    type = down and "MouseDown" or "MouseUp", key = key, button = button,
    x = x, y = y, screen_x = input.mouse_x, screen_y = input.mouse_y,
  }
end

local function hold(key, down)
  local input = state.input
  if input.held[key] == down then return end
  input.held[key] = down
  table.insert(input.news, message(key, down))
end

local function take_from_host()
  for action, first, second in host.take_input():gmatch("(%a+) (%S+) ?(%S*)\n") do
    if action == "move" then
      state.input.mouse_x, state.input.mouse_y = tonumber(first), tonumber(second)
    else
      hold(first, action == "down" or nil)
    end
  end
end

--- Takes in the devices' events, and broadcasts those of scripts too.
local function poll(has_no_input)
  if not has_no_input then take_from_host() end
  local input = state.input
  local news = input.news
  if not (news[1] or next(input.pressed)) then return end
  input.pressed, input.news = {}, {}
  for _, msg in ipairs(news) do
    if msg.type == "KeyDown" or msg.type == "MouseDown" then input.pressed[msg.key] = true end
  end
  for _, msg in ipairs(news) do
    if not keys.POSITIONS[msg.key] then events.broadcast(msg) end -- the key has sent one under its other name
  end
end

--- The keys and the mouse.
local Input = {}

local function has_any(call, set, key, ...)
  local has = set[keys.need(call, key)] == true
  return select("#", ...) > 0 and has_any(call, set, ...) or has
end

--- Whether a key or a mouse button is held, or any of several.
---@param key Key
---@param ... Key
---@return boolean
function Input.IsDown(key, ...)
  return has_any("Input.IsDown", state.input.held, key, ...)
end

--- Whether it went down between the tick before and this one, even if it is up again.
---@param key Key
---@param ... Key
---@return boolean
function Input.WasPressed(key, ...)
  return has_any("Input.WasPressed", state.input.pressed, key, ...)
end

--- Where the mouse points.
---@return number x, number y the world point under the mouse
function Input.MousePos()
  return camera.to_world(state.input.mouse_x, state.input.mouse_y)
end

--- Holds a key down until `Release`, as a hand would.
---@param key Key
function Input.Press(key)
  validators.not_drawing("Input.Press")
  hold(keys.need("Input.Press", key), true)
end

--- Lets a key go, as a hand would.
---@param key Key
function Input.Release(key)
  validators.not_drawing("Input.Release")
  hold(keys.need("Input.Release", key), nil)
end

--- Puts the mouse over a world point. It stays at that place in the window when the camera moves.
---@param x number
---@param y number
---@overload fun(point: number[])
function Input.MoveMouse(...)
  local x, y = validators.accept("Input.MoveMouse", validators.vector, ...)
  state.input.mouse_x, state.input.mouse_y = camera.to_screen(x, y)
end

environment.offer("Input", Input)

return { poll = poll, reset = reset }
