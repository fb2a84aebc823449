-- Pictures, as scripts hold them. The host finds, decodes and keeps them.
local changes = require "entities.changes"
local class = require "scripting.class"
local classes = require "scripting.classes"
local environment = require "scripting.environment"
local fault = require "core.fault"
local host = require "core.host"
local records = require "entities.records"
local sources = require "core.sources"
local state = require "core.state"
local validators = require "scripting.validators"

local sprites = {}

local SPRITE = records.family("a sprite", "sprite", { kept = "key name width height" })
SPRITE.is_numbered = true

local SHEET = records.family("a sheet", "sheet", { kept = "key name width height timing" }) -- see sheets.lua
SHEET.is_numbered = true
sprites.SHEET = SHEET

--- A picture, from `LoadSprite` or a sheet's `Frame`.
---@class Sprite
local Sprite = class.define("Sprite")

--- The picture's width, unscaled.
---@return integer pixels
function Sprite:getWidth()
  return records.of(SPRITE, self, "getWidth").width
end

--- The picture's height, unscaled.
---@return integer pixels
function Sprite:getHeight()
  return records.of(SPRITE, self, "getHeight").height
end

function Sprite:__tostring()
  return ('Sprite "%s"'):format(records.of(SPRITE, self, "__tostring").name)
end

local by_key = {} -- the host's number for a picture
sprites.by_key = by_key
local by_request = {}

--- This engine's sprite or sheet for a picture of the host's.
function sprites.counterpart(picture)
  local key = picture.key
  if not by_key[key] then
    by_key[key] = setmetatable({}, (picture.timing and sprites.Sheet or Sprite).__instanceDict)
    records.new(picture.timing and SHEET or SPRITE, by_key[key],
      { key = key, name = picture.name, width = picture.width, height = picture.height, timing = picture.timing })
  end
  return by_key[key]
end

--- The sprite or the sheet that the host finds for a path and the files that may have named it.
function sprites.find(call, path, ...)
  local key, name, width, height, timing = host.load_sprite(path, ...)
  if not key then fault.raise("%s %s", call, name) end
  return sprites.counterpart { key = key, name = name, width = width, height = height, timing = timing }
end

--- The sprite at a path: beside the calling file, beside the files of the class `owner` and its ancestors (whose
--- defaults may have named it), in the project, or among the bundled ones.
function sprites.load(call, path, owner, may_be_sheet)
  local files = { (fault.caller()) }
  for each in class.lineage(owner) do files[#files + 1] = classes.file_of(each) end
  local request = table.concat(files, "\n") .. "\n" .. path
  local found = by_request[request] or sprites.find(call, path, table.unpack(files))
  by_request[request] = found
  if may_be_sheet or not state.records[found].timing then return found end
  fault.raise('%s needs one picture, and "%s" is a sheet. Write LoadSheet("%s"):Frame(1).', call, path, path)
end

--- The path that finds a sprite on another machine.
function sprites.path(sprite)
  local name = state.records[sprite].name
  return sources.is_built_in(name) and name:match("[^/]*$") or name
end

--- Call when the host has another picture under a name.
function sprites.refresh(name)
  local key, _, width, height, timing = host.load_sprite(name)
  local sprite = state.records[by_key[key]]
  if not sprite then return end
  sprite.timing = timing
  if sprite.width == width and sprite.height == height then return end
  sprite.width, sprite.height = width, height
  for _, record in ipairs(state.entities) do
    if record.sprite == sprite.object and not record.removed_at then changes.reshaped(record) end
  end
end

sprites.VALIDATOR = {
  needs = 'a sprite or a path such as "crate.png"',
  type = { takes = "Sprite|string", gives = "Sprite" },
  parse = function(value)
    if type(value) == "string" or records.find(SPRITE, value) then return value end
  end,
}

--- Finds a picture beside the calling file, in the project, or among the bundled sprites.
---@param path string
---@return Sprite
local function LoadSprite(path)
  return sprites.load("LoadSprite", (validators.need("LoadSprite", validators.text, path)))
end

environment.offer("LoadSprite", LoadSprite)

return sprites
