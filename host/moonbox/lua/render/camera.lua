-- Camera: which part of the world the window shows.
local environment = require "scripting.environment"
local interpolation = require "render.interpolation"
local layouts = require "core.layouts"
local records = require "entities.records"
local scale = require "physics.scale"
local state = require "core.state"
local validators = require "scripting.validators"

local camera = {}

local HALF_WIDTH, HALF_HEIGHT = layouts.WINDOW_WIDTH / 2, layouts.WINDOW_HEIGHT / 2
local CUT = 100 -- pixels in one tick; no frame shows a longer move on the way, as with entities

-- It may also have `bounds`, `follow`: { entity, lag, offset_x, offset_y }, and `shake`: { pixels, seconds, left }.
state.settings.camera = { x = HALF_WIDTH, y = HALF_HEIGHT, zoom = 1 }

local last_x, last_y, last_zoom = HALF_WIDTH, HALF_HEIGHT, 1 -- as the latest tick began

--- The middle of the window, in the pixels that scripts know.
function camera.middle()
  local window = state.settings.window
  if window and window.width then return window.width / 2, window.height / 2 end
  return HALF_WIDTH, HALF_HEIGHT
end

--- The host takes the window to be at least 1280×720, whatever its resolution. Gives the scripts' pixels in one of its.
function camera.host_pixel()
  local half_width, half_height = camera.middle()
  return math.min(half_width / HALF_WIDTH, half_height / HALF_HEIGHT)
end

function camera.from_host(x, y)
  local half_width, half_height = camera.middle()
  if half_width == HALF_WIDTH and half_height == HALF_HEIGHT then return x, y end -- exactly, for recordings
  return half_width + (x - HALF_WIDTH) * camera.host_pixel(), half_height + (y - HALF_HEIGHT) * camera.host_pixel()
end

function camera.to_host(x, y)
  local half_width, half_height = camera.middle()
  if half_width == HALF_WIDTH and half_height == HALF_HEIGHT then return x, y end
  return HALF_WIDTH + (x - half_width) / camera.host_pixel(), HALF_HEIGHT + (y - half_height) / camera.host_pixel()
end

local function within(centre, low, high, half)
  if high - low <= 2 * half then return (low + high) / 2 end
  return math.min(math.max(centre, low + half), high - half)
end

local function bounded(x, y, zoom)
  local bounds = state.settings.camera.bounds
  if not bounds then return x, y end
  local half_width, half_height = camera.middle()
  return within(x, bounds[1], bounds[3], half_width / zoom), within(y, bounds[2], bounds[4], half_height / zoom)
end

local function aim(follow)
  local x, y = interpolation.pose(state.records[follow.entity])
  return x + follow.offset_x, y + follow.offset_y
end

--- The centre and the zoom; while a frame is drawn, that frame's.
function camera.view()
  local now, back = state.settings.camera, 1 - interpolation.blend
  local x, y, zoom = now.x, now.y, now.zoom
  if back > 0 then
    zoom = zoom + (last_zoom - zoom) * back
    if math.max(math.abs(last_x - x), math.abs(last_y - y)) < CUT * scale.pixel(1) then
      x, y = x + (last_x - x) * back, y + (last_y - y) * back
    end
  end
  if now.follow and now.follow.lag == 0 then x, y = aim(now.follow) end
  x, y = bounded(x, y, zoom)
  return x, y, zoom
end

local function strength(shake)
  return shake and shake.pixels * shake.left / shake.seconds or 0
end

--- `view`, with the shake. Two waves that never fall into step pass for noise, and need no random numbers.
function camera.shaken_view()
  local x, y, zoom = camera.view()
  local reach, time = strength(state.settings.camera.shake) / zoom, state.tick + interpolation.blend
  return x + reach * math.sin(time * 2.3), y + reach * math.cos(time * 1.7), zoom
end

function camera.to_world(screen_x, screen_y)
  local x, y, zoom = camera.view()
  local half_width, half_height = camera.middle()
  return x + (screen_x - half_width) / zoom, y + (screen_y - half_height) / zoom
end

function camera.to_screen(world_x, world_y)
  local x, y, zoom = camera.view()
  local half_width, half_height = camera.middle()
  return half_width + (world_x - x) * zoom, half_height + (world_y - y) * zoom
end

--- Where an entity's parallax puts its picture, from where it is. frame_builder.py does the same for a frame.
function camera.parallax_offset(record)
  if not record.parallax_x then return 0, 0 end
  local x, y = camera.view()
  local half_width, half_height = camera.middle()
  return (x - half_width) * (1 - record.parallax_x), (y - half_height) * (1 - record.parallax_y)
end

function camera.start_tick()
  local now = state.settings.camera
  last_x, last_y, last_zoom = now.x, now.y, now.zoom
  if not now.shake then return end
  now.shake.left = now.shake.left - state.DT
  if now.shake.left < state.DT / 2 then now.shake = nil end
end

function camera.follow(dt)
  local now = state.settings.camera
  if not now.follow or now.follow.lag == 0 then return end
  local x, y = aim(now.follow)
  x, y = bounded(x, y, now.zoom)
  local left = math.exp(-dt / now.follow.lag)
  now.x, now.y = x + (now.x - x) * left, y + (now.y - y) * left
end

local ZOOM = validators.range("a positive number", 1e-6, 1e6)
local FOLLOW = { lag = validators.amount, offset = validators.vector }
local TARGET = validators.optional(records.validator(records.ENTITY, "an entity, or nil to stop following"))

local BOUNDS = validators.optional {
  needs = "left, bottom, right and top, in that order, or nil",
  parse = function(left, bottom, right, top)
    if type(left) == "table" then left, bottom, right, top = left[1], left[2], left[3], left[4] end
    if validators.vector.parse(left, bottom or false) and validators.vector.parse(right, top or false)
      and left < right and bottom < top then
      return { left, bottom, right, top }
    end
  end,
}

--- What the window shows.
local Camera = {}

--- Puts this world point in the middle of the window, and stops following.
---@param x number
---@param y number
---@overload fun(point: number[])
function Camera.SetPos(...)
  local now = state.settings.camera
  now.x, now.y = validators.accept("Camera.SetPos", validators.vector, ...)
  now.follow = nil
end

--- Where it looks.
---@return number x, number y the world point in the middle of the window
function Camera.GetPos()
  local x, y = camera.view()
  return x, y
end

--- Zooms the view. Above 1 is closer.
---@param zoom number window pixels to a world unit
function Camera.SetZoom(zoom)
  state.settings.camera.zoom = validators.accept("Camera.SetZoom", ZOOM, zoom)
end

--- Window pixels to a world unit.
---@return number
function Camera.GetZoom()
  return (select(3, camera.view()))
end

--- Keeps the view inside a rectangle of the world; nil frees it.
---@param left number
---@param bottom number
---@param right number
---@param top number
---@overload fun(bounds: number[]?)
function Camera.SetBounds(...)
  state.settings.camera.bounds = validators.accept("Camera.SetBounds", BOUNDS, ...) or nil
end

--- What `SetBounds` was given.
---@return number? left, number? bottom, number? right, number? top
function Camera.GetBounds()
  return table.unpack(state.settings.camera.bounds or {})
end

--- Keeps an entity in the middle. With `lag`, the camera trails it by that many seconds.
---@param entity Entity? nil leaves the camera where it is
---@param how? { lag: number?, offset: number[]? }
function Camera.Follow(entity, how)
  entity = validators.accept("Camera.Follow", TARGET, entity)
  validators.options("Camera.Follow", FOLLOW, how)
  local now = state.settings.camera
  now.x, now.y = camera.view()
  now.follow = entity and { entity = entity, lag = how and how.lag or 0 } or nil
  if entity then now.follow.offset_x, now.follow.offset_y = validators.vector.parse(how and how.offset or { 0, 0 }) end
end

--- Shakes the picture, less and less. The camera's position and the mouse's stay as they are. A stronger shake that
--- is under way goes on instead.
---@param pixels number how far, at first
---@param seconds number
function Camera.Shake(pixels, seconds)
  local now = state.settings.camera
  validators.accept("Camera.Shake's pixels", validators.amount, pixels)
  validators.need("Camera.Shake's seconds", validators.amount, seconds)
  if seconds == 0 or pixels < strength(now.shake) then return end
  now.shake = { pixels = pixels, seconds = seconds, left = seconds }
end

--- The world point at a pixel of the window.
---@param x number
---@param y number
---@overload fun(point: number[])
---@return number x, number y
function Camera.ToWorld(...)
  return camera.to_world(validators.need("Camera.ToWorld", validators.vector, ...))
end

--- The pixel of the window at a world point.
---@param x number
---@param y number
---@overload fun(point: number[])
---@return number x, number y
function Camera.ToScreen(...)
  return camera.to_screen(validators.need("Camera.ToScreen", validators.vector, ...))
end

environment.offer("Camera", Camera)

return camera
