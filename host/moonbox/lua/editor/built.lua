-- What was built by hand: the entities and joints whose records have `by_hand`.
local components = require "entities.components"
local control = require "state.control"
local joints = require "physics.joints"
local records = require "entities.records"
local tables = require "core.tables"

local built = {}

records.declare(records.ENTITY, { kept = "by_hand" })
records.declare(components.COMPONENT, { kept = "by_hand" })

--- The records of the entities, and of the joints.
function built.all()
  local joined = {}
  for joint in joints.linked:each() do joined[#joined + 1] = joint.by_hand and joint or nil end
  return tables.map(records.living(), function(record) return record.by_hand and record end), joined
end

--- How many of them Stop would discard.
function built.since_start()
  local count = 0
  for _, list in ipairs { built.all() } do
    count = count + #tables.map(list, function(record) return record.order > control.created_at_start end)
  end
  return count
end

return built
