-- Notes what each file's top level makes and draws, and on which line, so that a reload can tell it again.
-- A line is known by the host's id for it, which stays the same while the file is edited around it.
local host = require "core.host"
local sources = require "core.sources"
local tables = require "core.tables"

local provenance = {}

provenance.births = {} -- by file: { record, site, line } in order; after a reload, `record` may be false
provenance.draws = {} -- by file, and then by site: the random bits and clock readings taken there, in order
provenance.classes = {} -- those that the engine and files defined, by a key that is the same in every run
provenance.class_files = {} -- a set
provenance.persist = {} -- the plain part of Sim.Persist, as the scene found it
provenance.looked_up = {} -- a set: the names of the classes and members that the scene's run asked for
provenance.TILES = "(tiles)" -- among those, once any top level has read a map's
provenance.origins = nil -- { start, edited }, for state/origins.lua
provenance.read_an_id = false

-- In a reload's trial runs:
provenance.earlier_draws = nil -- the live engine's `draws`
provenance.planned_ids = nil -- for the entities, in the order of their making
provenance.abridged = {} -- by file: a text to run in place of its own

local DEEPEST = 60 -- calls

local running = setmetatable({}, { __mode = "k" }) -- the innermost file that each coroutine is loading
local line_ids = {}
local places = {} -- by site: a metatable, which the births of a loop share

--- Notes that this coroutine now runs a file's top level, or none. Gives the file that it ran before.
function provenance.enter(file, is_new_run)
  local thread = coroutine.running()
  local outer = running[thread]
  running[thread] = file
  if is_new_run then provenance.births[file], provenance.draws[file] = {}, {} end
  if not file then line_ids, places = {}, {} end
  return outer
end

function provenance.file()
  return running[coroutine.running()]
end

function provenance.line_id(file, line)
  local ids = tables.within(line_ids, file)
  ids[line] = ids[line] or host.line_id(file, line)
  return ids[line]
end

-- Asking for a frame's source costs many times what asking for its function does.
local definitions = tables.memo(function(callee)
  local defined = debug.getinfo(callee, "S")
  return { source = defined.source, what = defined.what, is_engine = sources.is_engine(defined) }
end, "k")

-- The lines that led here, outermost first. Those in classes' methods are left out: an edit there moves nothing.
local function site_in(file)
  local site, innermost, outermost = "", nil, nil
  for level = 3, DEEPEST do
    local frame = debug.getinfo(level, "fl")
    if not frame then break end
    local defined = definitions[frame.func]
    local script = not defined.is_engine and sources.script(defined.source)
    if script == file or script and not provenance.class_files[script] then
      outermost = provenance.line_id(script, frame.currentline)
      site, innermost = outermost .. " " .. site, innermost or outermost
      if script == file and defined.what == "main" then break end
    end
  end
  return site, outermost, innermost
end

local part -- { birth, site, within: the file that was running }, while `attribute` lasts
local PART = { __close = function(ended) part = ended.outer end }

--- The file and the site that made a record; nil for one from play.
function provenance.birth_of(record)
  for file, made in next, provenance.births do
    for index = #made, 1, -1 do
      if made[index].record == record then return { file = file, site = made[index].site, record = record } end
    end
  end
end

local function site_of(birth, name)
  return name:gsub("[\n@]", " ") .. "@" .. birth.site
end

--- Forgets what was made for some named parts of a `birth_of`, since play is about to make them again.
function provenance.forget_parts(birth, names)
  if not (birth and names[1]) or provenance.file() then return end
  local sites = tables.set(tables.map(names, function(name) return site_of(birth, name) end))
  local made = provenance.births[birth.file]
  provenance.births[birth.file] = tables.map(made, function(each) return not sites[each.site] and each end)
end

--- Until the result is closed, what is made and drawn belongs to a named part of a `birth_of`, such as a map's object.
function provenance.attribute(birth, name)
  if not birth then return nil end
  part = setmetatable({ birth = birth, site = site_of(birth, name), within = provenance.file(), outer = part }, PART)
  return part
end

function provenance.note_birth(record)
  local file = running[coroutine.running()]
  if part and part.within == file then
    local birth = { record = record, site = part.site, line = part.site, maker = part.birth.record }
    return table.insert(provenance.births[part.birth.file], birth)
  end
  if not file then return end
  local site, line = site_in(file)
  local place = places[site] or { __index = { site = site, line = line } }
  places[site] = place
  table.insert(provenance.births[file], setmetatable({ record = record }, place))
end

function provenance.note_class(subject)
  local file = provenance.file()
  if not file and provenance.has_booted then return end
  local key = (file and sources.script("@" .. file) and "" or sources.BUILT_IN) .. subject.name
  while provenance.classes[key] do key = key .. "+" end
  provenance.classes[key] = subject
end

local taken -- every value in `earlier_draws`, and the innermost line of each of its sites

local function list_taken()
  taken = { values = {}, lines = {} }
  for _, sites in next, provenance.earlier_draws do
    for _, values in next, sites do
      taken.lines[values.line] = true
      for _, value in ipairs(values) do taken.values[value] = true end
    end
  end
end

--- Gives `draw()`; but in a trial run, what this line got when the world began, so that adding a line moves no other
--- line's random numbers. A line that is new skips those that others hold, unless they `may_repeat`.
function provenance.recall(topic, draw, may_repeat)
  local value, file = draw(), running[coroutine.running()]
  if not file then return value end
  local site, _, line = site_in(file)
  site = topic .. "@" .. (part and part.within == file and part.site or site)
  local values = provenance.draws[file][site] or { line = line or 0 }
  provenance.draws[file][site] = values

  if provenance.earlier_draws then
    local earlier = (provenance.earlier_draws[file] or {})[site]
    if not taken then list_taken() end
    if earlier and earlier[#values + 1] then
      value = earlier[#values + 1]
    elseif not may_repeat and (earlier or not taken.lines[line]) then
      while taken.values[value] do value = draw() end
    end
  end
  values[#values + 1] = value
  return value
end

return provenance
