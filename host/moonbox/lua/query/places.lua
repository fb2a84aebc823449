-- The spatial parts of a query. The physics index finds shapes; an entity that is no Body and has no collider is a
-- point at its position.
local class = require "scripting.class"
local environment = require "scripting.environment"
local motion = require "entities.motion"
local ordered = require "core.ordered"
local space = require "physics.space"
local state = require "core.state"
local subclasses = require "scripting.subclasses"

local places = {}

local function is_body_class(owner)
  return owner and subclasses.of(environment.built_in.Body)[owner]
end

local known = {} -- the records that are no Body, among the first `seen` of `entities`, which only ever grows

local function bodiless()
  if known.entities ~= state.entities or known.version ~= class.version then
    known = { entities = state.entities, version = class.version, seen = 0 }
  end
  for index = known.seen + 1, #known.entities do
    local record = known.entities[index]
    if not is_body_class(record.class) then known[#known + 1] = record end
  end
  known.seen = #known.entities
  return known
end

local function is_point(record)
  return record.spawned and not (record.shapes and record.shapes[1])
end

local function region(find_shapes, holds_point)
  return function(step, owner, world)
    local found = find_shapes(step, world)
    if is_body_class(owner) then return found end
    local shapes = #found
    for _, record in ipairs(bodiless()) do
      if is_point(record) and holds_point(step, motion.current(record).x, record.y) then found[#found + 1] = record end
    end
    if #found > shapes then table.sort(found, ordered.by_creation) end
    return found
  end
end

-- Each gives a list of records in creation order, which has all the matches of class `owner` in `world`. Either may be
-- nil, for any.

places.Near = region(
  function(step, world) return space.near(step.x, step.y, step.radius, world) end,
  function(step, x, y) return (x - step.x) ^ 2 + (y - step.y) ^ 2 <= step.radius ^ 2 end
)

places.InBox = region(
  function(step, world) return space.in_box(step.left, step.bottom, step.right, step.top, world) end,
  function(step, x, y) return x >= step.left and x <= step.right and y >= step.bottom and y <= step.top end
)

places.At = region(
  function(step, world) return space.at(step.x, step.y, world) end,
  function(step, x, y) return x == step.x and y == step.y end
)

function places.Touching(step)
  return space.touching(state.records[step.entity])
end

return places
