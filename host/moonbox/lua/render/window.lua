-- Window: its title, its colour, and how the game's pixels fill it.
local camera = require "render.camera"
local environment = require "scripting.environment"
local host = require "core.host"
local state = require "core.state"
local tables = require "core.tables"
local validators = require "scripting.validators"

local window = {}

local NONE = {}
local SIDE = validators.whole(16, 8192)
local LONGEST_TITLE = 256 -- bytes

-- It has any of `title`, `background`, `width` and `height`, and `is_pixel_art`.
local function settings()
  return tables.within(state.settings, "window")
end

--- The window that the game is shown in.
local Window = {}

--- Names the window.
---@param title string
function Window.SetTitle(title)
  validators.accept("Window.SetTitle", validators.text, title)
  settings().title = title
end

--- The colour behind everything.
---@param r number
---@param g number
---@param b number
---@overload fun(color: string|number[])
function Window.SetBackground(...)
  local r, g, b = validators.accept("Window.SetBackground", validators.color, ...)
  settings().background = { r, g, b }
end

--- Fills the screen, or stops. It is the player's choice, which no save or `Stop` undoes.
---@param flag boolean
function Window.SetFullscreen(flag)
  host.set_fullscreen(validators.accept("Window.SetFullscreen", validators.flag, flag))
end

--- What `SetFullscreen` was last given.
---@return boolean
function Window.IsFullscreen()
  return host.is_fullscreen()
end

--- The pixels that scripts go by, however large the window is: 1280×720, or what `SetResolution` was given.
---@return integer width, integer height
function Window.GetSize()
  local half_width, half_height = camera.middle()
  return math.tointeger(2 * half_width), math.tointeger(2 * half_height)
end

--- The game's size in pixels, in place of 1280×720. It is scaled to the window, with black bars beside it.
--- A camera that has not been moved keeps (0, 0) in the bottom left corner.
---@param width integer
---@param height integer
function Window.SetResolution(width, height)
  width = validators.accept("Window.SetResolution's width", SIDE, width)
  height = validators.need("Window.SetResolution's height", SIDE, height)
  local view, x, y = state.settings.camera, camera.middle()
  if view.x == x and view.y == y then view.x, view.y = width / 2, height / 2 end
  settings().width, settings().height = width, height
end

--- Draws pictures with no filtering, and scales a resolution by whole numbers.
---@param flag boolean
function Window.SetPixelArt(flag)
  validators.accept("Window.SetPixelArt", validators.flag, flag)
  settings().is_pixel_art = flag
end

environment.offer("Window", Window)

--- For a frame: the title, the width, the height, whether it is pixel art, and the background's three numbers.
--- What is unset, or came damaged from a save, is nil.
function window.describe()
  local now = state.settings.window or NONE
  local title = validators.text.parse(now.title)
  return title and title:sub(1, LONGEST_TITLE):gsub("%c", " "), SIDE.parse(now.width), SIDE.parse(now.height),
    now.is_pixel_art == true, validators.color.parse(now.background)
end

return window
