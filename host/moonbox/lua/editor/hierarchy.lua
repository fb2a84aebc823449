-- Worlds, classes, entities and components, as a list of rows of which the panel reads a screenful.
local expressions = require "query.expressions"
local ordered = require "core.ordered"
local query = require "query.query"
local records = require "entities.records"
local state = require "core.state"
local steps = require "query.steps"
local tables = require "core.tables"

local hierarchy = {}

local NONE = {}

local lines = {} -- headings, and records
local flipped = {}

hierarchy.matches = NONE -- records; none without a condition

local function matching(condition)
  expressions.forget_hints()
  return steps.run(query.start():Where(condition))
end

local function grouped(entities)
  local worlds, living = {}, records.living(entities)
  for number in ipairs(state.worlds) do worlds[number] = { count = 0, classes = {} } end
  for _, record in ipairs(living) do
    local world = worlds[record.world]
    table.insert(tables.within(world.classes, record.class), record)
    world.count = world.count + 1
  end
  return worlds, #living
end

local function heading(depth, key, text, count, starts_open)
  local is_open = starts_open ~= (flipped[key] == true)
  lines[#lines + 1] = { depth = depth, key = key, text = text, note = tostring(count), open = is_open }
  return is_open
end

local function add_entities(members)
  for _, record in ipairs(members) do
    lines[#lines + 1] = record
    if record.components and flipped["#" .. record.id] then
      table.move(record.components, 1, #record.components, #lines + 1, lines)
    end
  end
end

local function add_classes(number, world, start_open)
  local owners = {}
  for owner in next, world.classes do owners[#owners + 1] = owner end
  ordered.sort(owners, function(a, b) return a.name < b.name end)
  for _, owner in ipairs(owners) do
    local members = world.classes[owner]
    if heading(1, number .. owner.name, owner.name, #members, start_open) then add_entities(members) end
  end
end

--- `keys` are the rows that the user has opened or closed. Gives how many rows there are, and how many entities.
function hierarchy.rebuild(condition, keys)
  lines, flipped, hierarchy.matches = {}, tables.set(keys), NONE
  if condition ~= "" then hierarchy.matches = matching(condition) end
  local worlds, count = grouped(condition ~= "" and hierarchy.matches or state.entities)
  for number, world in ipairs(worlds) do
    local title = "World " .. number .. (state.worlds[number].paused and ", paused" or "")
    if heading(0, tostring(number), title, world.count, true) then
      add_classes(number, world, condition ~= "")
    end
  end
  return #lines, count
end

local function row_of(line)
  if not line.object then return line end
  if not line.id then return { depth = 3, text = line.class.name, id = line.owner and line.owner.id } end
  local row = { depth = 2, text = line.name or line.class.name, note = "#" .. line.id, id = line.id }
  if line.components then row.key, row.open = "#" .. line.id, flipped["#" .. line.id] == true end
  return row
end

function hierarchy.rows(first, last)
  local rows = {}
  for index = first, math.min(last, #lines) do rows[#rows + 1] = row_of(lines[index]) end
  return rows
end

return hierarchy
