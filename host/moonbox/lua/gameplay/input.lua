-- Input: the keys, the mouse and pads, worked by a hand or by a script.
local camera = require "render.camera"
local deep = require "scripting.deep"
local environment = require "scripting.environment"
local events = require "entities.events"
local host = require "core.host"
local keys = require "gameplay.keys"
local ordered = require "core.ordered"
local pads = require "gameplay.pads"
local sliders = require "gameplay.sliders"
local state = require "core.state"
local validators = require "scripting.validators"

local NONE = {}

-- `held` and `pressed` are sets of keys, `pads` has each connected pad's axes by its number, `news` is the messages
-- that the next tick begins with, and the mouse is in the host's pixels; see camera.lua.
local function reset()
  state.input = { held = {}, pressed = {}, pads = {}, news = {}, mouse_x = 640.0, mouse_y = 360.0 }
end
reset()

local function announce(msg)
  table.insert(state.input.news, msg)
end

local function at_mouse(msg)
  msg.screen_x, msg.screen_y = camera.from_host(state.input.mouse_x, state.input.mouse_y)
  msg.x, msg.y = camera.to_world(msg.screen_x, msg.screen_y)
  return msg
end

-- Gives the pad's axes.
local function connect(pad, name)
  if not state.input.pads[pad] then
    state.input.pads[pad] = {}
    announce { type = "PadConnected", pad = pad, name = name or "Pad" }
  end
  return state.input.pads[pad]
end

local function hold_pad_button(button, down)
  local held, own = state.input.held, button.own[button.pad]
  if held[own] == down then return end
  connect(button.pad)
  held[own], held[button.shared] = down, nil
  for _, each in ipairs(button.own) do held[button.shared] = held[button.shared] or held[each] end
  announce { type = down and "KeyDown" or "KeyUp", key = button.shared, pad = button.pad }
end

local function hold(key, down)
  if state.input.overdue then state.input.overdue[key] = nil end
  if pads.BUTTONS[key] then return hold_pad_button(pads.BUTTONS[key], down) end
  local held, button = state.input.held, keys.BUTTONS[key]
  if held[key] == down then return end
  held[key] = down
  announce(button and at_mouse { type = down and "MouseDown" or "MouseUp", key = key, button = button }
    or { type = down and "KeyDown" or "KeyUp", key = key })
end

-- What each of bridge/devices.py's lines does, by its first word. It gets the second word, and the rest of the line.
local ACTIONS = {}

function ACTIONS.down(key) hold(key, true) end
function ACTIONS.up(key) hold(key, nil) end
function ACTIONS.move(x, y) state.input.mouse_x, state.input.mouse_y = tonumber(x), tonumber(y) end
function ACTIONS.wheel(dx, dy) announce(at_mouse { type = "MouseWheel", dx = tonumber(dx), dy = tonumber(dy) }) end
function ACTIONS.text(_, text) announce { type = "TextInput", text = text } end
function ACTIONS.slide(value, name) sliders.move(name, tonumber(value)) end
function ACTIONS.connect(pad, name) connect(tonumber(pad), name) end

function ACTIONS.axis(pad, setting)
  local axis, value = setting:match("(%a+) (.+)")
  connect(tonumber(pad))[axis] = tonumber(value)
end

function ACTIONS.disconnect(number)
  local pad = tonumber(number)
  if not state.input.pads[pad] then return end
  for _, key in ipairs(ordered.keys(state.input.held)) do
    if (pads.BUTTONS[key] or NONE).pad == pad then hold(key, nil) end
  end
  state.input.pads[pad] = nil
  announce { type = "PadDisconnected", pad = pad }
end

local function take_from_host()
  for action, first, rest in host.take_input():gmatch("(%a+) ([^ \n]*) ?([^\n]*)\n") do ACTIONS[action](first, rest) end
end

--- Takes in the devices' events, and broadcasts those of scripts too.
local function poll(has_no_input)
  if not has_no_input then take_from_host() end
  local input = state.input
  if input.overdue then
    for key, is_down in ordered.pairs(input.overdue) do hold(key, is_down or nil) end
    input.overdue = nil
  end
  local news = input.news
  if not (news[1] or next(input.pressed)) then return end
  input.pressed, input.news = {}, {}
  for _, msg in ipairs(news) do
    if msg.type == "KeyDown" or msg.type == "MouseDown" then input.pressed[msg.key] = true end
    if msg.type == "KeyDown" and msg.pad then input.pressed[pads.BUTTONS[msg.key].own[msg.pad]] = true end
  end
  for _, msg in ipairs(news) do
    if not keys.POSITIONS[msg.key] then events.broadcast(msg) end -- the key has sent one under its other name
  end
end

--- For a world in the past: notes the keys that are held otherwise `now`. Its next tick has them so, but for those
--- that have moved meanwhile.
local function note_overdue(now)
  local input = state.input
  input.overdue = {}
  for _, key in ipairs(deep.keys(now.held, input.held)) do
    local is_shared = pads.BUTTONS[key] and pads.BUTTONS[key].shared == key
    if input.held[key] ~= now.held[key] and not is_shared then input.overdue[key] = now.held[key] or false end
  end
end

--- For a world that goes on from the past: puts the mouse and the pads where they are `now`, unless they have moved
--- since it `arrived`.
local function bring_up_to(now, arrived)
  for _, key in ipairs { "mouse_x", "mouse_y", "pads" } do
    if deep.equal(state.input[key], arrived[key]) then state.input[key] = now[key] end
  end
end

--- The keys, the mouse and pads.
local Input = {}

local function has_any(call, set, key, ...)
  local has = set[keys.need(call, key)] == true
  return select("#", ...) > 0 and has_any(call, set, ...) or has
end

--- Whether a key, a mouse button or a pad's button is held, or any of several.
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
  return camera.to_world(camera.from_host(state.input.mouse_x, state.input.mouse_y))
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
  state.input.mouse_x, state.input.mouse_y = camera.to_host(camera.to_screen(x, y))
end

--- How far a pad's stick or trigger is pushed; 0 with no pad.
---@param axis PadAxis
---@param pad? integer if left out, the one that is pushed furthest
---@return number
function Input.Axis(axis, pad)
  axis = validators.need("Input.Axis", pads.AXIS, axis)
  local all = state.input.pads
  local axes = pad == nil and pads.furthest(all) or all[validators.need("Input.Axis's pad", pads.NUMBER, pad)]
  return axes and axes[axis] or 0.0
end

--- The numbers of the pads that are connected, in order.
---@return integer[]
function Input.GetPads()
  return ordered.keys(state.input.pads)
end

local STICK, TRIGGER = validators.range("a number from -1 to 1", -1, 1), validators.range("a number from 0 to 1", 0, 1)

--- Holds a stick or a trigger there, as a hand would. That connects the pad.
---@param axis PadAxis
---@param value number
---@param pad? integer 1 if left out
function Input.SetAxis(axis, value, pad)
  axis = validators.accept("Input.SetAxis", pads.AXIS, axis)
  value = validators.need("Input.SetAxis's " .. axis, axis:find("trigger") and TRIGGER or STICK, value)
  connect(validators.need("Input.SetAxis's pad", pads.NUMBER, pad == nil and 1 or pad))[axis] = value + 0.0
end

local TYPED = {
  needs = "text in UTF-8",
  parse = function(text) return type(text) == "string" and utf8.len(text) and text or nil end,
}

--- Sends "TextInput" for each character, as typing would. It presses no key.
---@param text string
function Input.Type(text)
  for character in validators.accept("Input.Type", TYPED, text):gmatch(utf8.charpattern) do
    ACTIONS.text(nil, character)
  end
end

--- Turns the mouse's wheel, as a hand would.
---@param dx number notches to the right
---@param dy number notches away from the user
function Input.Scroll(dx, dy)
  ACTIONS.wheel(validators.accept("Input.Scroll", validators.vector, dx, dy))
end

environment.offer("Input", Input)

return { poll = poll, reset = reset, note_overdue = note_overdue, bring_up_to = bring_up_to }
