-- Finds the entities that a file's top level made, that nothing has spawned, and that no script holds.
local class = require "scripting.class"
local environment = require "scripting.environment"
local host = require "core.host"
local library = require "scripting.library"
local ordered = require "core.ordered"
local project = require "scripting.project"
local provenance = require "scripting.provenance"
local records = require "entities.records"
local sources = require "core.sources"
local state = require "core.state"

local unspawned = {}

local function visit_table(node, visit)
  for key, value in next, node do
    visit(key)
    visit(value)
  end
  visit(debug.getmetatable(node))
  for _, section in ipairs(class.parts[node] and class.SECTIONS or {}) do visit(class.parts[node][section]) end
  local record = state.records[node]
  if not record then return end
  for key in next, records.SCRIPT_KEYS do visit(rawget(record, key)) end
  for dependant in next, record._dependants or {} do visit(dependant.object) end
end

local function visit_function(closure, visit)
  local defined = debug.getinfo(closure, "Su")
  for index = 1, sources.is_engine(defined) and 0 or defined.nups do
    visit((select(2, debug.getupvalue(closure, index))))
  end
end

local function visit_thread(thread, visit)
  visit(library.bodies[thread])
  for level = 0, math.huge do
    if not debug.getinfo(thread, level, "f") then break end
    for index = 1, math.huge do
      local name, value = debug.getlocal(thread, level, index)
      if not name then break end
      visit(value)
    end
  end
end

local VISIT = { table = visit_table, ["function"] = visit_function, thread = visit_thread }

-- All that scripts can still get at without asking the entity table.
local function within_reach()
  local seen, waiting = {}, {}
  local function visit(value)
    if VISIT[type(value)] and not seen[value] then seen[value], waiting[#waiting + 1] = true, value end
  end
  visit(environment.globals)
  visit(project.results)
  for object, record in next, state.records do
    if record.id and record.spawned and not record.removed_at or record._started and not record.owner then
      visit(object)
    elseif record._started and record.family.name == "timer" then
      visit(record.owner.object) -- it may be about to spawn its owner
    end
  end
  for _, node in ipairs(waiting) do VISIT[type(node)](node, visit) end
  return seen
end

local function places_of(site)
  local places = {}
  for line_id in site:gmatch("%d+") do places[#places + 1] = host.line_place(math.tointeger(line_id)) end
  return places
end

--- For each: its class, its name, and the `places` that led to its making, as "file:line", outermost first.
function unspawned.find()
  local found, held = {}, nil
  for _, file in ipairs(ordered.keys(provenance.births)) do
    for _, birth in ipairs(provenance.class_files[file] and {} or provenance.births[file]) do
      local record = birth.record
      if record and record.id and not (record.spawned or record.removed_at) then
        held = held or within_reach()
        if not held[record.object] then
          found[#found + 1] = { class = record.class.name, name = record.name, places = places_of(birth.site) }
        end
      end
    end
  end
  return found
end

return unspawned
