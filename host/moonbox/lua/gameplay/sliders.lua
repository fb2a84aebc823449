-- Sliders: numbers that a hand sets. A move arrives with the other input, as a tick begins.
--
-- Where they were moved to is `state.settings.slid`, by name. Their ranges are for the window alone. Those that a top
-- level gave are in `state.settings.sliders`, where reloads and saves find them. Draw may give one too, so the rest
-- are in `state.sliders`, outside the world.
local fault = require "core.fault"
local ordered = require "core.ordered"
local provenance = require "scripting.provenance"
local sources = require "core.sources"
local state = require "core.state"
local tables = require "core.tables"

local sliders = {}

local MOST_SLIDERS = 64
local NONE = {}

function sliders.move(name, value)
  tables.within(state.settings, "slid")[name] = value
end

local function value_of(slid, min, max, initial)
  return math.max(min, math.min(slid or initial, max)) + 0.0
end

-- Once its file has been edited and does not name it, a slider is gone until it is asked for again.
local function is_current(name, range)
  local text = sources.texts[range.file]
  return not range.text or text == range.text or text ~= nil and text:find(name, 1, true) ~= nil
end

local function ranges()
  return tables.copy(tables.filter(state.sliders, is_current), tables.copy(state.settings.sliders or NONE))
end

local function need_room(name)
  local known = ranges()
  if known[name] or #ordered.keys(known) < MOST_SLIDERS then return end
  fault.raise("Tools.Slider: there may be %d sliders, and no more. Look for a name that changes.", MOST_SLIDERS)
end

--- Declares a slider, and gives its value.
function sliders.ask(name, min, max, initial)
  local slid = (state.settings.slid or NONE)[name]
  if provenance.file() then
    need_room(name)
    tables.within(state.settings, "sliders")[name] = { min, max, initial }
    return value_of(tonumber(provenance.recall("slider", function() return slid or "" end, true)), min, max, initial)
  end
  local range = state.sliders[name]
  if not range or range.text and sources.texts[range.file] ~= range.text then
    need_room(name)
    local file = fault.caller() or ""
    range = { file = file, text = sources.is_project_file(file) and sources.texts[file] }
    state.sliders[name] = range
  end
  range[1], range[2], range[3] = min, max, initial
  return value_of(slid, min, max, initial)
end

--- Each as { name, min, max, initial value, value }, by name.
function sliders.list()
  local list = {}
  for name, range in ordered.pairs(ranges()) do
    local min, max, initial = table.unpack(range)
    list[#list + 1] = { name, min, max, initial, value_of((state.settings.slid or NONE)[name], min, max, initial) }
  end
  return list
end

--- Runs `replace()`, which puts another world in place, and leaves the sliders where they are.
function sliders.keep_through(replace, ...)
  local slid = state.settings.slid and tables.copy(state.settings.slid)
  replace(...)
  state.settings.slid = slid
end

return sliders
