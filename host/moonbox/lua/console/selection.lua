-- The entity that is selected in the window. It is no part of the world, so no save or reload sees it.
local records = require "entities.records"

local selection = {}

local selected
local absent -- the selection while it does not exist, as before its birth in history

--- A scope's cell (see scope.lua), through which every console reads and assigns `selected`.
function selection.cell()
  return selected
end

local function living(entity)
  local record = records.find(records.ENTITY, entity)
  return record and not record.removed_at and record or nil
end

--- The selected entity's record, while it lives.
function selection.record()
  return living(selected or absent)
end

function selection.set(record)
  selected, absent = record and record.object, nil
end

--- Makes `selected` nil for as long as its entity does not exist.
function selection.tidy()
  local entity = selected or absent
  if not records.find(records.ENTITY, entity) then return end
  if living(entity) then selected, absent = entity, nil else selected, absent = nil, entity end
end

return selection
