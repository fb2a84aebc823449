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

local function count(is_counted)
  local entities, joined = built.all()
  return #tables.map(entities, is_counted) + #tables.map(joined, is_counted)
end

--- How many of them Stop would discard.
function built.since_start()
  return count(function(record) return record.order > control.created_at_start end)
end

local is_filed = setmetatable({}, { __mode = "k" }) -- by record; it is no part of the world

--- Call when a file holds them all: an export or a save.
function built.note_filed()
  for _, list in ipairs { built.all() } do tables.copy(tables.set(list), is_filed) end
end

--- How many of them are in no file.
function built.unfiled()
  return count(function(record) return not is_filed[record] end)
end

return built
