-- What the REPL prints for the values of a line, cut to size before it crosses. repl/printing.py lays it out.
local bounded = require "console.bounded"
local class = require "scripting.class"
local columns = require "query.columns"
local grids = require "query.grids"
local ordered = require "core.ordered"
local preview = require "console.preview"
local property = require "entities.property"
local query = require "query.query"
local records = require "entities.records"
local space = require "physics.space"
local steps = require "query.steps"

local display = {}

local MOST_VALUES = 100
local ITEMS_A_ROW, BYTES_A_ROW = 3, 200 -- how much of a table or a string stands for one row of the screen
local CELL_ITEMS, CELL_BYTES = 6, 60
local IN_POSE = { pos = true, angle = true, velocity = true, name = true, world = true, mass = true }

local function cell_maker()
  local show = preview.within(CELL_ITEMS, CELL_BYTES)
  return function(value)
    if value == nil then return "" end
    if type(value) == "number" then return value end
    if type(value) ~= "string" then return show(value) end
    local text, note = preview.cut(value, CELL_BYTES)
    return note == "" and text or text .. "..."
  end
end

local function of_grid(grid, most)
  local cell, rows = cell_maker(), {}
  for index = 1, math.min(grid.count, most) do
    rows[index] = {}
    for column, values in ipairs(grid.values) do rows[index][column] = cell(values[index]) end
  end
  return { kind = "grid", titles = grid.titles, rows = rows, count = grid.count }
end

-- `count` is how many there are, if `list` has been cut already.
local function first_of(list, most, describe, count)
  local shown, left = {}, (count or #list) - most
  for index = 1, math.min(#list, most) do shown[index] = describe(list[index]) end
  if left > 0 then shown[most + 1] = ("... %d more"):format(left) end
  return shown
end

local function fields_of(object, most, show)
  local keys, count = preview.keys(object, most)
  return first_of(keys, most, function(key)
    return (type(key) == "string" and key or "[" .. show(key) .. "]") .. " = " .. show(rawget(object, key))
  end, count)
end

-- Those that are not at their default.
local function settings_of(record, show)
  local shown = {}
  for key, spec in ordered.pairs(property.all(record.class)) do
    local is_set = rawget(record, key) ~= nil or spec.field and spec.default == nil
    if is_set and not (record.id and IN_POSE[key]) then
      local ok, value = bounded.call(1, columns.setting, record, key)
      if ok and value ~= nil and value ~= spec.default then shown[#shown + 1] = key .. " = " .. show(value) end
    end
  end
  return shown
end

local function component_of(component, show)
  local parts = settings_of(component, show)
  for _, field in ipairs(fields_of(component.object, CELL_ITEMS, show)) do parts[#parts + 1] = field end
  return ("%s {%s}"):format(component.class.name, table.concat(parts, ", "))
end

--- The names of a class and its ancestors.
function display.chain(owner)
  local names = {}
  for each in class.lineage(owner) do names[#names + 1] = each.name end
  return names
end

local function of_entity(record, most)
  local show, row = preview.within(2 * CELL_ITEMS, CELL_BYTES), {}
  for name, read in next, columns.read do row[name] = read(record) end
  return {
    kind = "entity",
    row = row,
    removed = record.removed_at ~= nil,
    chain = display.chain(record.class),
    settings = settings_of(record, show),
    tags = first_of(ordered.keys(record.tags or {}), most, tostring),
    fields = fields_of(record.object, most, show),
    components = first_of(record.components or {}, most, function(part) return component_of(part, show) end),
    contacts = first_of(space.touching(record), most, function(other) return show(other.object) end),
  }
end

local function of_plain(value, rows, show)
  if type(value) ~= "string" then return { kind = "lua", text = show(value) } end
  return { kind = "text", text = table.concat { preview.cut(value, rows * BYTES_A_ROW) } }
end

--- `values` is a table.pack. Gives a list of parts, and the grid of the last table among them.
function display.of(values, rows, width)
  local entity = values.n == 1 and records.find(records.ENTITY, values[1])
  if entity then return { of_entity(entity, rows) } end
  local parts, last_grid, show = {}, nil, preview.within(rows * ITEMS_A_ROW, rows * ITEMS_A_ROW + BYTES_A_ROW, width)
  for index = 1, math.min(values.n, MOST_VALUES) do
    local grid = grids.of(values[index])
    parts[index], last_grid = grid and of_grid(grid, rows) or of_plain(values[index], rows, show), grid or last_grid
  end
  if values.n > MOST_VALUES then
    parts[#parts + 1] = { kind = "text", text = ("... %d more"):format(values.n - MOST_VALUES) }
  end
  return parts, last_grid
end

--- Values in one short line. A query is its first matches or rows.
function display.in_brief(...)
  local show, values = preview.within(2 * CELL_ITEMS, CELL_BYTES), table.pack(...)
  local shown = {}
  for index = 1, math.min(values.n, CELL_ITEMS) do
    local value = values[index]
    if query.is_query(value) then value = (value.selected or steps.during(value)) and value:Rows() or value:All() end
    shown[index] = show(value)
  end
  return shown[1] and table.concat(shown, ", ") or "nil"
end

return display
