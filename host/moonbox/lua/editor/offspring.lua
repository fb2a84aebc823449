-- The entities that another's class made for it, as a car does its wheels. An export leaves those to the class.
-- No record says who made it, so this goes by fields, joints, and the lines that made each.
local anchors = require "physics.anchors"
local class = require "scripting.class"
local classes = require "scripting.classes"
local lexer = require "core.lexer"
local lua_text = require "editor.lua_text"
local ordered = require "core.ordered"
local records = require "entities.records"
local sources = require "core.sources"

local offspring = {}

local DEEPEST = 3 -- tables, from an entity to one that it holds
local NONE = {}

--- Calls `visit(joint, far)` for each joint of an entity, with the record at its other end, if any.
function offspring.each_joint(entity, visit)
  for _, joint in ipairs(entity.components or NONE) do
    if joint.joint then visit(joint, anchors.other(joint)) end
  end
  for _, joint in ipairs(ordered.records(entity._joined or NONE)) do visit(joint, joint.owner) end
end

-- Such as ".wheels[1]", by record, for the entities in fields that no prop gave.
local function paths_from(maker)
  local paths = {}
  local function search(holder, path, depth)
    for key, value in ordered.pairs(holder) do
      local is_own_work = type(value) == "table" and (depth > 1 or (maker.given or NONE)[key] == nil)
      if is_own_work and (type(key) == "string" or math.type(key)) then
        local step = type(key) == "string" and lexer.is_name(key) and "." .. key or ("[%s]"):format(lua_text.of(key))
        local record = records.find(records.ENTITY, value)
        if record then paths[record] = paths[record] or path .. step end
        if depth < DEEPEST and not debug.getmetatable(value) then search(value, path .. step, depth + 1) end
      end
    end
  end
  search(maker.object, "", 1)
  return paths
end

local function note_family(maker, sites, origins)
  local paths, family = paths_from(maker), { maker }
  local function adopt(record)
    if record.order <= maker.order or record.by_hand or origins[record] then return end
    origins[record], family[#family + 1] = { maker = maker, path = paths[record] }, record
  end
  for index, record in ipairs(ordered.records(paths)) do
    if record.id == maker.id + index and record.class ~= maker.class and sites[record] == sites[maker] then
      adopt(record)
    end
  end
  for _, member in ipairs(family) do
    offspring.each_joint(member, function(joint, far)
      -- OnSpawn may have run on a later line than the one that created the maker.
      local is_akin = far and (sites[far] == sites[maker] or paths[far])
      if is_akin and not joint.by_hand and sites[joint] == sites[far] then adopt(far) end
    end)
  end
end

--- For a list of records, oldest first: { maker, path } by the record of each that one of them made. `path` leads to it
--- from the maker, if any does. `sites` has the line that made each record.
function offspring.of(entities, sites)
  local origins = {}
  for _, maker in ipairs(entities) do
    for _, object in next, maker.map_entities or NONE do
      origins[records.find(records.ENTITY, object)] = { maker = maker }
    end
    if classes.file_of(maker.class) then note_family(maker, sites, origins) end
  end
  return origins
end

--- Whether the class that made `limb` made this joint of it too. One line may spawn a puppet and then hang it up.
function offspring.is_own_joint(joint, limb, origins, sites)
  if joint.by_hand or sites[joint] ~= sites[limb] then return false end
  local maker, far = origins[limb].maker, joint.owner == limb and anchors.other(joint) or joint.owner
  if far == maker or far ~= limb and origins[far] then return true end
  for owner in class.lineage(maker.class) do
    if (sources.texts[classes.file_of(owner) or NONE] or ""):find(joint.class.name, 1, true) then return true end
  end
  return false
end

return offspring
