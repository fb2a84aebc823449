-- The Lua half of the REPL's :plot, :unplot and :export. Each takes its console's number, and none changes the world.
local built = require "editor.built"
local columns = require "query.columns"
local console = require "console.console"
local errors = require "scripting.errors"
local export = require "query.export"
local fault = require "core.fault"
local grids = require "query.grids"
local layouts = require "core.layouts"
local ordered = require "core.ordered"
local packing = require "core.packing"
local plots = require "editor.plots"
local query = require "query.query"
local records = require "entities.records"
local script = require "editor.script"
local spelling = require "core.spelling"
local tables = require "core.tables"

local commands = {}

local PATIENCE = 500 -- millions of instructions, for what is to be exported

local function is_plot(name)
  return tables.set(plots.names())[name]
end

local function or_raise(ok, result)
  return ok and result or error(result or "", 0)
end

-- A row for each tick that any of the plots has, and a column for each curve.
local function grid_of(names)
  local titles, curves, ticks = { "tick", "time" }, {}, {}
  for _, name in ipairs(names) do
    local width, packed = plots.rows(name, 0, math.huge)
    local first = #curves
    for index = 1, width do
      local title = width > 1 and ("%s [%d]"):format(name, index) or name
      titles[#titles + 1], curves[first + index] = (title == "tick" or title == "time") and title .. " [1]" or title, {}
    end
    for _, tick, a, b, c, d in packing.rows(packed, 1 + layouts.MOST_CURVES) do
      ticks[tick] = true
      for index, value in ipairs { a, b, c, d } do
        if index <= width and value == value then curves[first + index][tick] = value end
      end
    end
  end
  ticks = ordered.keys(ticks)
  local values = { ticks, tables.map(ticks, function(tick) return tick / 60 end) }
  for column, curve in ipairs(curves) do
    values[2 + column] = {}
    for row, tick in ipairs(ticks) do values[2 + column][row] = curve[tick] end
  end
  return { titles = titles, values = values, count = #ticks }
end

--- Gives the names of all plots, which are now what :export writes.
function commands.plot(number, code)
  if code ~= "" then
    local read = console.expression(number, ":plot", code)
    if or_raise(plots.read(read)).width == 0 then
      columns.check_path(code, function(holder) return console.expression(number, ":plot", holder) end)
    end
    plots.add(":plot", code, read, true)
  end
  if plots.names()[1] then console.by_number[number].grid = nil end
  return export.these(plots.names())
end

function commands.unplot(_, name)
  if name ~= "" and not is_plot(name) then
    errors.refuse("There is no plot %s.%s To list them, type :plot.", name,
      spelling.suggest(name, tables.set(plots.names())))
  end
  for _, each in ipairs(name == "" and plots.names() or { name }) do plots.remove(each) end
  return ""
end

local function rows_of(read, what)
  local value = read()
  local is_empty = type(value) == "table" and not debug.getmetatable(value) and next(value) == nil
  return grids.of(value) or grids.of_list(value) or is_empty and { titles = {}, values = {}, count = 0 }
    or errors.refuse(":export needs a plot's name, a query or a list of rows, got %s.%s", fault.show(value),
      value == nil and spelling.suggest(what, tables.set(plots.names())) or "")
end

--- The titles and rows of `what`: a plot's name or an expression. Without it, of the last table that was shown, or
--- else of all the plots; nothing if there is neither.
function commands.table(number, what)
  local name = what:match('^"(.*)"$') or what
  if is_plot(name) then return export.grid(grid_of { name }) end
  if what ~= "" then
    local read = console.expression(number, ":export", what)
    return export.grid(or_raise(plots.look(PATIENCE, ":export", rows_of, read, name)))
  end
  local grid = console.by_number[number].grid or plots.names()[1] and grid_of(plots.names())
  return grid and export.grid(grid) or ""
end

local function script_of(read)
  local value = read()
  local list = query.is_query(value) and value:All() or records.find(records.ENTITY, value) and { value } or value
  local entities = type(list) == "table" and tables.map(list, function(item)
    return records.find(records.ENTITY, item)
  end)
  if not (entities and entities[1] and #entities == #list) then
    errors.refuse(":export needs an entity, a list of them or a query with matches, got %s.", fault.show(value))
  end
  return export.these(script.of(records.living(ordered.records(tables.set(entities))), {}, true))
end

local function script_of_build()
  local entities, joined = built.all()
  if not (entities[1] or joined[1]) then errors.refuse("Nothing has been built by hand to export.") end
  return export.these(script.of(entities, joined))
end

--- What script.of gives for the entities of an expression, or with none for all that was built by hand.
function commands.script(number, what)
  if what == "" then return or_raise(plots.look(PATIENCE, ":export", script_of_build)) end
  return or_raise(plots.look(PATIENCE, ":export", script_of, console.expression(number, ":export", what)))
end

return commands
