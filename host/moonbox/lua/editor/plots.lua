-- Plots: what to read after each tick, and what was read.
--
-- A plot is a function or the text of an expression. Those that the project's files declare are in
-- `state.settings.plots`, so that reloads and saves carry them; the hash leaves them out. Those that were typed, and
-- the samples of both, are in `state.plots`, which nothing winds back.
local bounded = require "console.bounded"
local columns = require "query.columns"
local environment = require "scripting.environment"
local errors = require "scripting.errors"
local fault = require "core.fault"
local guard = require "core.guard"
local host = require "core.host"
local layouts = require "core.layouts"
local ordered = require "core.ordered"
local profiler = require "core.profiler"
local sources = require "core.sources"
local state = require "core.state"
local tables = require "core.tables"

local plots = {}

local MOST_PLOTS, MOST_SAMPLES = 16, 5 * 60 * 60
local PATIENCE = 5 -- millions of instructions, for one sample
local MOST_CURVES, ROW = layouts.MOST_CURVES, ("d"):rep(1 + layouts.MOST_CURVES) -- a tick, and its numbers
local NAN, NONE = 0 / 0, {}

local function declared()
  return tables.copy(state.plots.typed or NONE, tables.copy(state.settings.plots or NONE))
end

--- In order.
function plots.names()
  return ordered.keys(declared())
end

local function compile(code)
  local chunk, problem = load("return " .. code, "=plot", "t", environment.globals)
  return chunk, problem and tostring(problem):gsub("^plot:%d+: ", "")
end

function plots.add(call, name, source, is_typed)
  local known = declared()
  if not known[name] and #ordered.keys(known) >= MOST_PLOTS then
    fault.raise("%s: there may be %d plots, and no more. End one with Tools.Unplot or :unplot.", call, MOST_PLOTS)
  end
  if type(source) == "string" and source ~= known[name] and not compile(source) then
    fault.raise("%s needs an expression, got %s: %s.", call, fault.show(source), select(2, compile(source)))
  end
  local samples = (state.plots.samples or NONE)[name]
  if samples and is_typed then samples.has_failed, samples.too_slow = nil, nil end
  local holder = is_typed and tables.within(state.plots, "typed") or tables.within(state.settings, "plots")
  holder[name] = source
end

function plots.remove(name)
  for _, holder in ipairs { state.plots.typed or {}, state.settings.plots or {}, state.plots.samples or {} } do
    holder[name] = nil
  end
end

--- Whether the code that is running was typed, or is the window's.
function plots.is_typed()
  return guard.depth == 0 and not (fault.caller() or ""):find("%.lua$")
end

local LOOKING = { __close = function(before) state.drawing, state.random = before.drawing, before.random end }

--- As bounded.call, where nothing may change the world. An error is a report.
function plots.look(millions, whose, read, ...)
  local _ <close> = setmetatable({ drawing = state.drawing, random = state.random }, LOOKING)
  state.drawing = whose
  return bounded.call(millions, function(...)
    local results = table.pack(xpcall(read, errors.capture, ...))
    if not results[1] then error(results[2], 0) end
    return table.unpack(results, 2, results.n)
  end, ...)
end

local function numbers_of(read)
  local values = table.pack(read())
  local first = values[1]
  if type(first) == "table" and rawget(first, 1) then values = table.pack(table.unpack(first, 1, MOST_CURVES)) end
  local numbers = { width = 0 }
  for index = 1, MOST_CURVES do
    local value = values[index]
    if type(value) == "boolean" then value = value and 1 or 0 end
    if value and type(value) ~= "number" then fault.raise("A plot needs numbers, got %s.", fault.show(value)) end
    numbers[index], numbers.width = value or NAN, value and index or numbers.width
  end
  return numbers
end

--- Gives true and the numbers that a function has now, or false, a report and whether it took too long.
function plots.read(read)
  return plots.look(PATIENCE, "a plot", numbers_of, read)
end

-- An expression is no line of a file, so this looks for its text.
local function place_of(source, report)
  if report.file and sources.is_project_file(report.file) then return report.file, report.line end
  for file, text in ordered.pairs(sources.texts) do
    local at = type(source) == "string" and sources.is_project_file(file) and text:find(source, 1, true)
    if at then return file, select(2, text:sub(1, at):gsub("\n", "")) + 1 end
  end
end

-- Once for each version of a plot. A hook may make a new closure of the same one in every tick.
local function warn(name, samples, problem, is_late)
  local source = samples.source
  local report = errors.report(problem, source)
  local file, line = place_of(source, report)
  local version = file and sources.texts[file] or source
  samples.too_slow = is_late and source or nil
  if samples.has_failed == version then return end
  samples.has_failed = version
  local place = file and ("%s:%d: "):format(file, line) or ""
  local outcome = is_late and "is stopped" or "has a gap for as long as it fails"
  local message = report.message:gsub("^plot:%d+: ", "")
  host.warn(("%swarning: the plot %s %s: %s"):format(place, fault.show(name), outcome, message))
end

local function tick_of(row)
  return (string.unpack("d", row))
end

local function append(samples, numbers)
  local rows, first, last = samples.rows, samples.first, samples.last
  while last >= first and tick_of(rows[last]) >= state.tick do rows[last], last = nil, last - 1 end
  if last - first + 1 == MOST_SAMPLES then rows[first], first = nil, first + 1 end
  rows[last + 1] = ROW:pack(state.tick, table.unpack(numbers, 1, MOST_CURVES))
  samples.first, samples.last, samples.width = first, last + 1, math.max(samples.width, numbers.width)
end

local GAP = numbers_of(function() end)

local function sample(name, source, samples)
  if samples.source ~= source then
    samples.source, samples.read = source, type(source) == "string" and compile(source) or source
  end
  if samples.too_slow == source then return append(samples, GAP) end
  local ok, numbers, is_late = plots.read(samples.read)
  if ok and numbers.width == 0 and type(source) == "string" then
    local is_sound, problem = plots.look(PATIENCE, "a plot", columns.check_path, source, compile)
    if not is_sound then warn(name, samples, problem) end
  end
  if not ok then warn(name, samples, numbers, is_late) end
  append(samples, ok and numbers or GAP)
end

--- Call after a tick that is new, and not after one that is run again to look at the past. It drops the samples of
--- this tick and of later ones.
function plots.sample()
  if not (state.settings.plots or state.plots.typed or state.plots.samples) or errors.of_trial then return end
  local _ <close> = profiler.enter_phase "plots"
  local before, now = state.plots.samples or NONE, {}
  for name, source in ordered.pairs(declared()) do
    now[name] = before[name] or { rows = {}, first = 1, last = 0, width = 1 }
    sample(name, source, now[name])
  end
  state.plots.samples = next(now) and now or nil
end

-- The index of the first row of that tick or a later one.
local function search(samples, tick)
  local low, high = samples.first, samples.last + 1
  while low < high do
    local middle = (low + high) // 2
    if tick_of(samples.rows[middle]) < tick then low = middle + 1 else high = middle end
  end
  return low
end

--- How many curves a plot has, and its packed rows from one tick to another.
function plots.rows(name, from, to)
  local samples = (state.plots.samples or NONE)[name]
  if not samples then return 1, "" end
  return samples.width, table.concat(samples.rows, "", search(samples, from), search(samples, to + 1) - 1)
end

return plots
