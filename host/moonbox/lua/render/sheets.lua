-- Sprite sheets. The host cuts them, and each frame is a sprite like any other.
local class = require "scripting.class"
local environment = require "scripting.environment"
local fault = require "core.fault"
local records = require "entities.records"
local sprites = require "render.sprites"
local validators = require "scripting.validators"

local sheets = {}

local SHEET = sprites.SHEET
local SIDE, GAP = validators.whole(1, 65535), validators.whole(0, 65535)
local GRID = { margin = GAP, spacing = GAP }

records.declare(SHEET, { derived = "_contents" })

local function unpack_list(packed, at)
  local list, count = {}, string.unpack("<I4", packed, at)
  for index = 1, count do list[index] = string.unpack("<d", packed, at + 8 * index - 4) end
  return list, at + 4 + 8 * count
end

local function unpack_contents(timing)
  local contents, at = { timing = timing, count = string.unpack("<I4", timing), tags = {}, frames = {} }
  contents.seconds, at = unpack_list(timing, 5)
  while at <= #timing do
    local name, loop, after = string.unpack("zB", timing, at)
    local tag = { loop = loop == 1 }
    contents.tags[name], tag.frames, at = tag, unpack_list(timing, after)
  end
  return contents
end

--- Of a sheet's record: its `count`, each frame's `seconds`, and its `tags`, as clips by name. It is another table
--- once the files have been edited, and `seconds` then goes on past `count` if they have lost frames.
function sheets.contents(sheet)
  if not sheet._contents or sheet._contents.timing ~= sheet.timing then
    sheet._contents = unpack_contents(sheet.timing)
  end
  return sheet._contents
end

--- The sprite of a frame, or an error.
function sheets.frame(call, sheet, number)
  local contents = sheets.contents(sheet)
  if contents.frames[number] then return contents.frames[number] end
  if not contents.seconds[number] then
    fault.raise('%s needs a frame of "%s", from 1 to %d, got %s.', call, sheet.name:gsub("#[^#]*%+%d+$", ""),
      contents.count, fault.show(number))
  end
  contents.frames[number] = sprites.find(call, ("%s#%d"):format(sheet.name, number))
  return contents.frames[number]
end

--- A picture that is cut into frames, from `LoadSheet`.
---@class Sheet
local Sheet = class.define("Sheet")
sprites.Sheet = Sheet

--- One of its frames. A grid's count along each row, from the top left.
---@param number integer from 1
---@return Sprite
function Sheet:Frame(number)
  return sheets.frame("Sheet:Frame", records.of(SHEET, self, "Frame"), number)
end

--- How many frames it has.
---@return integer
function Sheet:Count()
  return sheets.contents(records.of(SHEET, self, "Count")).count
end

function Sheet:__tostring()
  return ('Sheet "%s"'):format(records.of(SHEET, self, "__tostring").name)
end

sheets.VALIDATOR = records.validator(SHEET, "a sheet from LoadSheet", "Sheet")

--- Cuts a picture into a grid of frames, or reads the JSON that Aseprite exports. It finds files as `LoadSprite` does.
---@param path string
---@param width integer of a frame
---@param height integer
---@param gaps? { margin: integer?, spacing: integer? } pixels around the grid, and between its frames
---@return Sheet
---@overload fun(json: string): Sheet
local function LoadSheet(path, width, height, gaps)
  validators.need("LoadSheet", validators.text, path)
  if path:lower():find("%.json$") then
    if width ~= nil then fault.raise('LoadSheet takes no size for "%s", which gives its own.', path) end
  elseif width == nil then
    fault.raise('LoadSheet needs the size of a frame, as in LoadSheet("%s", 16, 16), or a .json from Aseprite.', path)
  else
    validators.options("LoadSheet", GRID, gaps)
    path = ("%s#%dx%d+%d+%d"):format(path, validators.need("LoadSheet's width", SIDE, width),
      validators.need("LoadSheet's height", SIDE, height), gaps and gaps.margin or 0, gaps and gaps.spacing or 0)
  end
  return sprites.load("LoadSheet", path, nil, true)
end

environment.offer("LoadSheet", LoadSheet)

return sheets
