-- Duplicates an entity: it is made as the original was, then given what the original has come to have.
local changes = require "entities.changes"
local components = require "entities.components"
local deep = require "scripting.deep"
local props = require "entities.props"
local settings = require "editor.settings"
local shapes = require "physics.shapes"
local state = require "core.state"
local tables = require "core.tables"

local copies = {}

local NONE = {}

local function made_like(record)
  local arguments = table.pack(props.arguments(record))
  if record.given then
    arguments[1] = deep.copy(record.given)
    arguments[1].id = nil
  end
  return state.records[record.class:new(table.unpack(arguments, 1, arguments.n))]
end

local function own_shapes(record)
  local of_colliders = {}
  for _, component in ipairs(record.components or NONE) do of_colliders[component.shape or NONE] = true end
  return tables.map(record.shapes or NONE, function(shape) return not of_colliders[shape] and shape end)
end

local function copy_shapes(from, to)
  local existing = own_shapes(to)
  for index, shape in ipairs(to.shapes and own_shapes(from) or NONE) do
    local twin = existing[index] or shapes.add(to, shape.kind)
    for key, value in next, twin.kind == shape.kind and shape or NONE do
      if key ~= "object" and key ~= "order" and key ~= "owner" and not shape.family.derived[key] then
        twin[key] = deep.copy(value)
      end
    end
  end
  changes.reshaped(to)
end

local function copy_components(from, to)
  for _, component in ipairs(from.components or NONE) do
    if not component.joint and not components.at(to, component.index) then
      local twin = made_like(component)
      to.object:SetComponent(component.index, twin.object)
      if not component.is_body then settings.copy(component, twin) end
    end
  end
end

--- The copy is spawned at x, y. It has none of the joints that were added to the original.
function copies.make(record, x, y)
  local copy = made_like(record)
  copy_shapes(record, copy)
  settings.copy(record, copy)
  copy.tags = deep.copy(record.tags)
  copy.object:SetPos(x, y)
  if not copy.spawned then copy.object:Spawn() end
  if not copy.removed_at then copy_components(record, copy) end
  return copy
end

return copies
