-- Physics worlds, which never touch each other.
local changes = require "entities.changes"
local class = require "scripting.class"
local environment = require "scripting.environment"
local fault = require "core.fault"
local groups = require "physics.groups"
local property = require "entities.property"
local records = require "entities.records"
local scale = require "physics.scale"
local space = require "physics.space"
local spelling = require "core.spelling"
local state = require "core.state"
local validators = require "scripting.validators"

local worlds = {}

local MOST_WORLDS = 4096

local WORLD = records.family("a world", "Worlds[1]", {
  kept = "number passes standing ticks_paused", derived = "_filters _is_sized",
})
WORLD.__index.gravity_x, WORLD.__index.gravity_y = 0.0, -980.0
WORLD.__index.standing, WORLD.__index.ticks_paused = false, 0 -- see pausing.lua

function WORLD.is_sound(world)
  return type(world.standing) == "boolean" and math.type(world.ticks_paused) == "integer"
end

--- A physics world. Worlds never touch each other.
---@class World
local World = class.define("World")
local declare = property.of(World, WORLD)

declare("gravity", property.pair("gravity", nil, {
  changed = changes.world_changed, doc = "In pixels a second, each second. (0, -980) unless set.",
}))

local changed = changes.world_changed

declare("paused", {
  check = validators.flag, default = false, changed = changed,
  doc = "From the next tick, its physics and its entities' hooks, timers and messages wait. They are still drawn.",
})
declare("sleeping", {
  check = validators.flag, default = true, changed = changed, doc = "Whether resting bodies sleep.",
})
declare("iterations", {
  check = validators.whole(1, 1000), default = 20, changed = changed, doc = "Of the solver. More make stacks stiffer.",
})
declare("substeps", {
  check = validators.whole(1, 64), default = 1, changed = changed,
  doc = "Steps in a tick. More hold heavy loads better.",
})
declare("metre", {
  check = validators.range("a number from 0.001 to 1000000", 1e-3, 1e6), default = scale.PIXELS_IN_A_METRE,
  doc = "World units in a metre. It scales every tolerance, and how joints are drawn.",
  changed = function(world)
    changed(world)
    for _, record in ipairs(records.living()) do
      if record.shapes and record.world == world.number then changes.reshaped(record) end
    end
  end,
})

local RULE = {
  needs = "two names of groups, and true or false",
  parse = function(a, b, collides)
    return validators.text.parse(a) and validators.text.parse(b) and validators.flag.parse(collides)
  end,
}

--- Whether the bodies of two groups collide. All do until told otherwise.
---@param a string
---@param b string
---@param collides boolean
---@return World
function World:SetCollides(a, b, collides)
  local world = records.writable(WORLD, self, "SetCollides")
  if not world then return self end
  groups.set_collides(world, a, b, validators.need("World:SetCollides", RULE, a, b, collides))
  changed(world)
  return self
end

--- Whether the bodies of two groups collide.
---@param a string
---@param b string
---@return boolean
function World:GetCollides(a, b)
  local world = records.of(WORLD, self, "GetCollides")
  return groups.collide(world, validators.need("World:GetCollides", validators.text, a),
    validators.need("World:GetCollides", validators.text, b))
end

--- One value of a kind or a list of them, parsed to a set.
local function one_or_list(needs, parse)
  return {
    needs = needs,
    parse = function(value)
      local one = parse(value)
      if one then return { [one] = true } end
      if type(value) ~= "table" or state.records[value] or next(value) ~= nil and value[1] == nil then return nil end
      local set = {}
      for _, item in ipairs(value) do
        if not parse(item) then return nil end
        set[parse(item)] = true
      end
      return set
    end,
  }
end

--- What a ray may hit.
---@class RayOptions
---@field ignore? Entity|Entity[]  it passes through these
---@field groups? string|string[]  it hits only these groups
---@field sensors? boolean         it hits sensors too
---@field radius? number           it is a circle that moves along the line

local RAY_OPTIONS = {
  ignore = one_or_list("an entity or a list of them", function(value) return records.find(records.ENTITY, value) end),
  groups = one_or_list("a group's name or a list of them", validators.text.parse),
  sensors = validators.flag,
  radius = validators.amount,
}

--- Where a ray enters a shape.
---@class RayHit
---@field entity Body
---@field x number         the world point
---@field y number
---@field nx number        the surface's normal
---@field ny number
---@field fraction number  of the ray's length

local parse_vector = validators.vector.parse

local RAY = {
  needs = "four numbers, and then a table of options if any",
  parse = function(x1, y1, x2, y2, options)
    local is_table = options == nil or type(options) == "table" and not state.records[options]
    return is_table and y1 and y2 and parse_vector(x1, y1) and parse_vector(x2, y2) or nil
  end,
}

local NO_OPTIONS = {}

local function parse_ray_options(call, options)
  local only = { ignore = false, groups = false, sensors = false, radius = 0 }
  for key, value in next, options do
    local validator = RAY_OPTIONS[key] or fault.raise("%s has no option %s.%s Its options are ignore, groups, "
      .. "sensors and radius.", call, fault.show(key), spelling.suggest(key, RAY_OPTIONS))
    only[key] = validator.parse(value)
    if only[key] == nil then validators.reject(("%s's %s"):format(call, key), validator, nil, value) end
  end
  return only
end

local function stops_ray(body, only)
  return (only.sensors or not body.sensor) and not (only.ignore and only.ignore[body])
    and (not only.groups or only.groups[body.group])
end

local function cast(world, call, all, ...)
  local x1, y1, x2, y2, options = ...
  if not RAY.parse(x1, y1, x2, y2, options) then validators.reject(call, RAY, nil, ...) end
  local only = options and parse_ray_options(call, options) or NO_OPTIONS
  return space.cast(world.number, x1, y1, x2, y2, stops_ray, only, only.radius, all)
end

--- The nearest entity that a ray enters, and where. It does not see a shape that it starts in.
---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
---@param options? RayOptions such as { ignore = entities, groups = names, sensors = true }
---@return Body? entity, RayHit? hit
function World:Raycast(...)
  local _, hit = cast(records.of(WORLD, self, "Raycast"), "World:Raycast", nil, ...)
  if not hit then return nil end
  return hit.entity, hit
end

--- Where a ray first enters each entity on its way, nearest first.
---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
---@param options? RayOptions
---@return RayHit[] hits
function World:RaycastAll(...)
  local hits = {}
  cast(records.of(WORLD, self, "RaycastAll"), "World:RaycastAll", hits, ...)
  return hits
end

--- Its place in `Worlds`.
---@return integer
function World:GetNumber()
  return records.of(WORLD, self, "GetNumber").number
end

function World:__tostring()
  return "World " .. self:GetNumber()
end

--- Adds the next world.
---@param options? World.Props such as { gravity = { 0, 0 } }
---@return World
local function CreateWorld(options)
  validators.not_drawing("CreateWorld")
  if #state.worlds == MOST_WORLDS then
    fault.raise("There may be %d worlds at most. Use one of Worlds again, or keep bodies apart with SetCollides.",
      MOST_WORLDS)
  end
  local object = setmetatable({}, World.__instanceDict)
  local world = records.new(WORLD, object, { number = #state.worlds + 1 })
  if options ~= nil then property.configure(World, world, options, "CreateWorld") end
  state.worlds[world.number] = world
  changes.world_changed(world)
  return object
end

--- A world or its number, parsed to the number.
worlds.VALIDATOR = {
  needs = "a world or the number of one",
  type = { takes = "World|integer", gives = "integer" },
  parse = function(value)
    local world = records.find(WORLD, value) or state.worlds[value]
    return world and world.number
  end,
}

local function world_at(_, number)
  return state.worlds[number] and state.worlds[number].object
end

--- The physics worlds, by number.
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
