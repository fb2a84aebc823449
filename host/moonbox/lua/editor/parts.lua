-- An entity's parts, by the names that the inspector knows them by: "entity", "shape 1", "component 2".
local components = require "entities.components"
local ordered = require "core.ordered"
local state = require "core.state"

local parts = {}

--- The record of a part; nil if it, or its entity, is gone.
function parts.find(id, name)
  local entity, family, index = state.by_id[id], name:match("^(%a+) (%d+)$")
  if not (entity and family) then return entity end
  if family == "shape" then return entity.shapes and entity.shapes[tonumber(index)] end
  return components.at(entity, tonumber(index))
end

--- A list of { id, name }: an entity's shapes and components, and the joints that others hold it with.
function parts.of(entity)
  local list, holding = {}, ordered.records(entity._joined or {})
  for index in ipairs(entity.shapes or {}) do list[#list + 1] = { entity.id, "shape " .. index } end
  for _, group in ipairs { entity.components or {}, holding } do
    for _, component in ipairs(group) do list[#list + 1] = { component.owner.id, "component " .. component.index } end
  end
  return list
end

return parts
