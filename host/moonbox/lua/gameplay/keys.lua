-- The names of keys and mouse buttons, which are LÖVE's. render/controls.py gives the same ones.
local fault = require "core.fault"
local pads = require "gameplay.pads"
local spelling = require "core.spelling"
local tables = require "core.tables"
local validators = require "scripting.validators"

local keys = {}

keys.BUTTONS = { mouse1 = 1, mouse2 = 2, mouse3 = 3 }

local NAMES = tables.set [[
  space return escape backspace tab insert delete clear up down left right home end pageup pagedown
  lshift rshift lctrl rctrl lalt ralt lgui rgui mode capslock numlock scrolllock pause printscreen sysreq menu help
  application kp. kp, kp/ kp* kp- kp+ kp= kpenter mouse1 mouse2 mouse3
]]
keys.NAMES = NAMES
for code = ("!"):byte(), ("~"):byte() do NAMES[string.char(code):lower()] = true end
for number = 0, 9 do NAMES["kp" .. number] = true end
for number = 1, 24 do NAMES["f" .. number] = true end
for name in next, pads.BUTTONS do NAMES[name] = true end

keys.POSITIONS = {} -- "scan:w" is the key where a US keyboard has W, whatever it types
for character in ("`1234567890-=qwertyuiop[]\\asdfghjkl;'zxcvbnm,./"):gmatch(".") do
  keys.POSITIONS["scan:" .. character], NAMES["scan:" .. character] = true, true
end

local ELSEWHERE = { -- what other libraries call them
  [" "] = "space", spacebar = "space", enter = "return", esc = "escape", del = "delete", shift = "lshift",
  ctrl = "lctrl", control = "lctrl", alt = "lalt", cmd = "lgui", click = "mouse1", arrowup = "up",
  arrowdown = "down", arrowleft = "left", arrowright = "right", pad_up = "pad_dpup", pad_down = "pad_dpdown",
  pad_left = "pad_dpleft", pad_right = "pad_dpright", pad_select = "pad_back", pad_lb = "pad_leftshoulder",
  pad_rb = "pad_rightshoulder",
}

-- Such as é or ж, which other layouts have on keys of their own.
local function is_letter(name)
  return #name > 1 and utf8.len(name) == 1
end

--- Gives the name, or raises if no key has it.
function keys.need(call, name)
  if NAMES[name] then return name end
  if type(name) ~= "string" then
    validators.reject(call, { needs = 'the name of a key, such as "space"' }, nil, name)
  end
  if is_letter(name) then return name end
  local nearest = ELSEWHERE[name:lower()] or spelling.nearest(name, NAMES)
  fault.raise("%s knows no key %s. %s", call, fault.show(name),
    nearest and ('Did you mean "%s"?'):format(nearest) or 'Keys have names such as "a", "space", "left" and "mouse1".')
end

return keys
