-- Entities as rows and columns. A grid has `count` rows, its columns' `titles`, and a list of `values` for each
-- column, with holes where an entity has none.
local columns = require "query.columns"
local fault = require "core.fault"
local ordered = require "core.ordered"
local query = require "query.query"
local records = require "entities.records"
local steps = require "query.steps"
local tables = require "core.tables"

local grids = {}

local MOST_COLUMNS = 1000

local titles_of = setmetatable({}, { __mode = "k" }) -- by list of rows, whose keys alone have no order
grids.titles_of = titles_of

local function grid_of(titles, items, read)
  local grid = { titles = titles, count = #items, values = {} }
  for column, title in ipairs(titles) do
    local values = {}
    for index, item in ipairs(items) do values[index] = read(item, title) end
    grid.values[column] = values
  end
  return grid
end

local function of_records(list)
  return grid_of(columns.ROW, list, function(record, title) return columns.read[title](record) end)
end

local function entity_column(title)
  local read = columns.read[title]
  return { title = title, x = { read = function(list) return grid_of({ title }, list, read).values[1] end } }
end

local NOW = tables.map(columns.ROW, entity_column)
local OVER_TIME = table.move(NOW, 1, #NOW, 3, { { title = "tick", x = "tick" }, { title = "time", x = "time" } })

function grids.of_query(subject)
  local chosen = subject.selected or steps.during(subject) and OVER_TIME or NOW
  local count, values = steps.columns(subject, "Query:Select", tables.map(chosen, function(each) return each.x end))
  return { titles = tables.map(chosen, function(each) return each.title end), count = count, values = values }
end

--- A list with a table for each row.
function grids.rows(grid)
  local rows = {}
  for index = 1, grid.count do
    local row = {}
    for column, title in ipairs(grid.titles) do row[title] = grid.values[column][index] end
    rows[index] = row
  end
  titles_of[rows] = grid.titles
  return rows
end

-- What `convert` makes of each item, if `subject` is a list and it takes them all.
local function converted(subject, convert)
  local list = tables.is_list(subject) and tables.map(subject, convert)
  return list and #list == #subject and list or nil
end

--- The grid of a query, of its rows, or of a list of entities; nil for any other value.
function grids.of(value)
  if query.is_query(value) then return grids.of_query(value) end
  if type(value) ~= "table" or debug.getmetatable(value) or next(value) == nil then return nil end
  local rows = titles_of[value] and converted(value, function(row) return type(row) == "table" and row end)
  if rows then return grid_of(titles_of[value], rows, rawget) end
  local list = converted(value, function(item) return records.find(records.ENTITY, item) end)
  return list and of_records(list)
end

--- The grid of any other list: a column for each key of its rows, and `value` for items that are no plain tables.
function grids.of_list(list)
  if type(list) ~= "table" or debug.getmetatable(list) or list[1] == nil or not tables.is_list(list) then return nil end
  local rows, seen, count = {}, {}, 0
  for index, item in ipairs(list) do
    rows[index] = type(item) == "table" and not debug.getmetatable(item) and item or { value = item }
    for key in next, rows[index] do
      if not seen[key] then seen[key], count = true, count + 1 end
    end
    if count > MOST_COLUMNS then return nil end
  end
  local grid = grid_of(ordered.keys(seen), rows, rawget)
  grid.titles = tables.map(grid.titles, function(key) return type(key) == "string" and key or fault.show(key) end)
  return grid
end

return grids
