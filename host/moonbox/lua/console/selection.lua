-- The entity that is selected in the window. It is no part of the world, so no save or reload sees it.
local records = require "entities.records"

local selection = {}

local selected

--- A scope's cell (see scope.lua), through which every console reads and assigns `selected`.
function selection.cell()
  return selected
end

--- The selected entity's record, while it lives.
function selection.record()
  local record = records.find(records.ENTITY, selected)
  return record and not record.removed_at and record or nil
end

function selection.set(record)
  selected = record and record.object
end

--- Lets go of an entity that has been removed.
function selection.tidy()
  if records.find(records.ENTITY, selected) then selection.set(selection.record()) end
end

return selection
