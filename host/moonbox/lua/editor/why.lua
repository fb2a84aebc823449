-- The changes of one of the inspector's values, as rows of text.
local environment = require "scripting.environment"
local errors = require "scripting.errors"
local inspection = require "editor.inspection"
local parts = require "editor.parts"
local records = require "entities.records"
local state = require "core.state"
local tables = require "core.tables"

local why = {}

local Range, Why = environment.moonbox.History.Range, environment.moonbox.Why

local function row_of(change)
  local owner = state.records[change.entity]
  return {
    tick = change.tick, old = inspection.spelled(change.old), new = inspection.spelled(change.new),
    where = change.file and change.file .. (change.line and ":" .. change.line or ""), hook = change.hook,
    entity = owner and records.title(owner), cause = change.cause,
  }
end

--- For a console. The keys lead from a part to the value. Gives the rows, and the span of ticks that was looked at.
function why.changes(_, most, id, part, ...)
  local record, keys = parts.find(id, part), { ... }
  local subject, key = record and record.object, table.remove(keys)
  for _, outer in ipairs(keys) do subject = type(subject) == "table" and rawget(subject, outer) end
  if type(subject) ~= "table" then errors.refuse("It is no longer there.") end
  return tables.map(Why(subject, key, most), row_of), Range(), state.tick
end

return why
