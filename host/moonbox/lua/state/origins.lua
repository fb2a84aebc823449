-- Which tables the files put in each live list, or used as its keys. Play may since have moved them, or changed them
-- past recognition. The start's snapshot has this already, and each reload notes what it changed.
local provenance = require "scripting.provenance"
local tables = require "core.tables"

local origins = {}

local WEAK = { __mode = "k" }

local function may_tell(key)
  return key == 1 or type(key) == "table"
end

local function holds_tables(subject)
  for key, value in next, subject do
    if type(key) == "table" or math.type(key) == "integer" and type(value) == "table" then return true end
  end
  return false
end

local function read(snapshot)
  local found = setmetatable({}, WEAK)
  snapshot:each_table(may_tell, function(subject, contents)
    if holds_tables(contents) then found[subject] = contents end
  end)
  return found
end

local function at_start()
  local start = provenance.origins.start
  if start.snapshot then start.tables, start.snapshot = read(start.snapshot), nil end
  return start.tables
end

--- What a live table held when the files had run; nil if that is not known.
function origins.of(live)
  return provenance.origins and (provenance.origins.edited[live] or at_start()[live])
end

--- The same, by table.
function origins.all()
  return provenance.origins and tables.copy(provenance.origins.edited, tables.copy(at_start())) or {}
end

--- Call after a merge, with the new run and the edits. A checkpoint may hold the earlier notes, so they are copied.
function origins.update(run, found)
  local known, is_edited = provenance.origins, {}
  if not known then return end
  local edited, to_live = tables.copy(known.edited, setmetatable({}, WEAK)), run.to_live
  for _, edit in ipairs(found) do is_edited[edit.node] = true end
  for _, node in ipairs(run.nodes) do
    local live = to_live[node]
    if (is_edited[node] or rawequal(live, node)) and run:kind(node) == "table" and holds_tables(node) then
      edited[live] = {}
      for key, value in next, node do edited[live][to_live[key] or key] = to_live[value] or value end
    end
  end
  provenance.origins = { start = known.start, edited = edited }
end

return origins
