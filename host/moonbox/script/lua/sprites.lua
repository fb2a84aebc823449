-- Pictures, as scripts hold them. The host finds, decodes and keeps them.
local class = require "class"
local classes = require "classes"
local environment = require "environment"
local fault = require "fault"
local host = require "host"
local kinds = require "kinds"
local records = require "records"

local sprites = {}

local SPRITE = records.family("a sprite", "sprite")

---@class Sprite
local Sprite = class.define("Sprite")

---@return integer pixels
function Sprite:getWidth()
  return records.of(SPRITE, self, "getWidth").width
end

---@return integer pixels
function Sprite:getHeight()
  return records.of(SPRITE, self, "getHeight").height
end

function Sprite:__tostring()
  return ('Sprite "%s"'):format(records.of(SPRITE, self, "__tostring").name)
end

local by_key = {} -- the host's number for a picture
local by_request = {}

--- The sprite at a path: beside the calling file, beside the files of the class `owner` and its ancestors (whose
--- defaults may have named it), in the project, or among the bundled ones.
function sprites.load(call, path, owner)
  local files = { (fault.caller()) }
  while owner do
    files[#files + 1], owner = classes.file_of(owner), rawget(owner, "super")
  end
  local request = table.concat(files, "\n") .. "\n" .. path
  if by_request[request] then return by_request[request] end

  local key, name, width, height = host.load_sprite(path, table.unpack(files))
  if not key then fault.raise("%s %s", call, name) end
  if not by_key[key] then
    by_key[key] = setmetatable({}, Sprite.__instanceDict)
    records.new(SPRITE, by_key[key], { key = key, name = name, width = width, height = height })
  end
  by_request[request] = by_key[key]
  return by_key[key]
end

sprites.KIND = {
  needs = 'a sprite or a path such as "crate.png"',
  parse = function(value)
    if type(value) == "string" or records.find(SPRITE, value) then return value end
  end,
}

--- Finds a picture beside the calling file, in the project, or among the bundled sprites.
---@param path string
---@return Sprite
local function LoadSprite(path)
  return sprites.load("LoadSprite", (kinds.need("LoadSprite", kinds.text, path)))
end

environment.offer("LoadSprite", LoadSprite)

return sprites
