-- Draw: what scripts draw over the sprites.
local environment = require "scripting.environment"
local fault = require "core.fault"
local host = require "core.host"
local overlay = require "render.overlay"
local points = require "physics.points"
local sprites = require "render.sprites"
local state = require "core.state"
local validators = require "scripting.validators"

--- How a `Draw` call looks.
---@class DrawOptions
---@field color? string|number[]  white unless given
---@field alpha? number           from 0 to 255
---@field fill? boolean           a rectangle, a circle or a polygon is an outline without it
---@field width? number           of a line or an outline; 2 unless given
---@field radius? number          of a rectangle's corners
---@field angle? number           in radians
---@field size? number            of text, 20 unless given; a sprite's longer side; or the length of an arrow's head
---@field scale? number           of a sprite
---@field flip_x? boolean         mirrors a sprite
---@field align? "left"|"center"|"right"  the part of a text that is at x
---@field font? string           the path of a TTF or OTF file
---@field wrap? number           the width at which text goes on in a new line
---@field layer? number          draws it just after the entities of that layer; over them all unless given
---@field screen? boolean         in the pixels of `Window.GetSize`, wherever the camera is
local OPTIONS = {
  color = validators.color, alpha = validators.alpha, fill = validators.flag, width = validators.size,
  radius = validators.amount,
  angle = validators.number, size = validators.size, scale = validators.size, flip_x = validators.flag,
  screen = validators.flag, font = validators.text, wrap = validators.size, layer = validators.number,
  align = validators.choice("left", "center", "right"),
}

local function numbers(needs)
  return {
    needs = needs,
    parse = function(...)
      for index = 1, select("#", ...) do
        if not validators.number.parse((select(index, ...))) then return nil end
      end
      return true
    end,
  }
end

local ENDS, BOX = numbers("the numbers x1, y1, x2, y2"), numbers("the numbers x, y, width, height")
local DISC, POINT = numbers("the numbers x, y, radius"), numbers("the numbers x, y after what it draws")

local TEXT = {
  needs = "a string or a number first",
  parse = function(value) return (type(value) == "string" or type(value) == "number") and tostring(value) or nil end,
}

-- Gives the options, of which there may be none, and what the validator parsed.
local function check(call, given, validator, ...)
  if state.drawing ~= true then
    fault.raise("%s works only inside a Draw hook. Call it from one: function MyClass:Draw() ... end.", call)
  end
  local parsed = validators.need(call, validator, ...)
  validators.options(call, OPTIONS, given)
  return given or {}, parsed
end

local function font_of(call, style)
  if not style.font then return nil end
  local key, problem = host.load_font(style.font, fault.caller() or "")
  return key or fault.raise("%s %s", call, problem)
end

--- Lines, shapes and text over the sprites, from a `Draw` hook.
local Draw = {}

--- A line with round ends.
---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
---@param style? DrawOptions
function Draw.Line(x1, y1, x2, y2, style)
  style = check("Draw.Line", style, ENDS, x1, y1, x2, y2)
  overlay.line(x1, y1, x2, y2, style)
end

--- A line with a head, whose tip is at x2, y2.
---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
---@param style? DrawOptions
function Draw.Arrow(x1, y1, x2, y2, style)
  style = check("Draw.Arrow", style, ENDS, x1, y1, x2, y2)
  overlay.arrow(x1, y1, x2, y2, style)
end

--- A rectangle centred on x, y.
---@param x number
---@param y number
---@param width number
---@param height number
---@param style? DrawOptions
function Draw.Rect(x, y, width, height, style)
  style = check("Draw.Rect", style, BOX, x, y, width, height)
  overlay.rect(x, y, width, height, style)
end

--- A circle. A radius of 0 or less draws nothing.
---@param x number
---@param y number
---@param radius number
---@param style? DrawOptions
function Draw.Circle(x, y, radius, style)
  style = check("Draw.Circle", style, DISC, x, y, radius)
  overlay.circle(x, y, radius, style)
end

--- A polygon, which may be concave. One that is filled should not cross itself.
---@param corners number[][]|number[]
---@param style? DrawOptions
function Draw.Polygon(corners, style)
  style, corners = check("Draw.Polygon", style, points.OUTLINE, corners)
  overlay.polygon(corners, style)
end

--- A sprite centred on x, y.
---@param sprite Sprite|string
---@param x number
---@param y number
---@param style? DrawOptions
function Draw.Sprite(sprite, x, y, style)
  validators.need("Draw.Sprite", sprites.VALIDATOR, sprite)
  style = check("Draw.Sprite", style, POINT, x, y)
  if type(sprite) == "string" then sprite = sprites.load("Draw.Sprite", sprite) end
  overlay.sprite(state.records[sprite], x, y, style)
end

--- One or more lines of text, whose middle is at y.
---@param text string|number
---@param x number
---@param y number
---@param style? DrawOptions
function Draw.Text(text, x, y, style)
  text = validators.need("Draw.Text", TEXT, text)
  style = check("Draw.Text", style, POINT, x, y)
  overlay.text(text, x, y, style, font_of("Draw.Text", style))
end

--- The room that `Draw.Text` takes with these options. It works anywhere, also with no window.
---@param text string|number
---@param style? DrawOptions
---@return number width
---@return number height
function Draw.MeasureText(text, style)
  text = validators.need("Draw.MeasureText", TEXT, text)
  validators.options("Draw.MeasureText", OPTIONS, style)
  style = style or {}
  return overlay.measure(text, style, font_of("Draw.MeasureText", style))
end

environment.offer("Draw", Draw)
