-- Physics worlds, which never touch each other.
local class = require "class"
local environment = require "environment"
local fault = require "fault"
local kinds = require "kinds"
local mirror = require "mirror"
local property = require "property"
local records = require "records"
local state = require "state"

local worlds = {}

local WORLD = records.family("a world", "Worlds[1]")
WORLD.__index.gravity_x, WORLD.__index.gravity_y = 0.0, -980.0

---@class World
local World = class.define("World")
local declare = property.of(World, WORLD)

declare("gravity", {
  kind = kinds.vector,
  doc = "In pixels a second, each second. (0, -980) unless set.",
  get = function(world) return world.gravity_x, world.gravity_y end,
  set = function(world, x, y)
    world.gravity_x, world.gravity_y = x, y
    mirror.world_changed(world)
  end,
})

--- Its place in `Worlds`.
---@return integer
function World:GetNumber()
  return records.of(WORLD, self, "GetNumber").number
end

function World:__tostring()
  return "World " .. self:GetNumber()
end

--- Adds the next world.
---@param options? { gravity: number[] }
---@return World
local function CreateWorld(options)
  local object = setmetatable({}, World.__instanceDict)
  local world = records.new(WORLD, object, { number = #state.worlds + 1 })
  if options ~= nil then property.configure(World, world, options, "CreateWorld") end
  state.worlds[world.number] = world
  mirror.world_changed(world)
  return object
end

--- A world or its number, parsed to the number.
worlds.KIND = {
  needs = "a world or the number of one",
  parse = function(value)
    local world = records.find(WORLD, value) or state.worlds[value]
    return world and world.number
  end,
}

local function world_at(_, number)
  return state.worlds[number] and state.worlds[number].object
end

---@type World[]
local Worlds = setmetatable({}, {
  __index = world_at,
  __len = function() return #state.worlds end,
  __pairs = ipairs,
  __newindex = function() fault.raise("Worlds cannot be assigned to. Add a world with CreateWorld{}.") end,
})

environment.offer("CreateWorld", CreateWorld)
environment.offer("Worlds", Worlds)
CreateWorld()

return worlds
