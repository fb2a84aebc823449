-- Finds the entities that a file's top level made, that nothing has spawned, and that no script holds.
local class = require "scripting.class"
local environment = require "scripting.environment"
local heap = require "state.heap"
local host = require "core.host"
local ordered = require "core.ordered"
local project = require "scripting.project"
local provenance = require "scripting.provenance"
local state = require "core.state"

local unspawned = {}

local function expand(node, visit)
  local record = state.records[node]
  if not heap.is_engine(node) then heap.follow(node, visit) end
  if record or class.is_class(node) then heap.follow(heap.live:edges(record or node), visit) end
  for dependant in next, record and record._dependants or {} do visit(dependant.object) end
end

-- All that scripts can still get at without asking the entity table, as a set.
local function within_reach()
  local roots = { environment.globals, project.results }
  for object, record in next, state.records do
    if record.id and record.spawned and not record.removed_at or record._started and not record.owner then
      roots[#roots + 1] = object
    elseif record._started and record.family.name == "timer" then
      roots[#roots + 1] = record.owner.object -- it may be about to spawn its owner
    end
  end
  return select(2, heap.walk(roots, expand))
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
          found[#found + 1] = {
            class = record.class.name, name = record.name, places = places_of(birth.site),
            has_own_spawn = record.object.Spawn ~= environment.built_in.Entity.Spawn,
          }
        end
      end
    end
  end
  return found
end

return unspawned
