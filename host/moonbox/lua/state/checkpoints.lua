-- The world as it is now, to go back to later: for Stop, Restart and Load.
local class = require "scripting.class"
local control = require "state.control"
local deep = require "scripting.deep"
local environment = require "scripting.environment"
local fault = require "core.fault"
local guard = require "core.guard"
local heap = require "state.heap"
local hooks = require "entities.hooks"
local input = require "gameplay.input"
local library = require "scripting.library"
local names = require "state.names"
local newer_names = require "scripting.newer_names"
local provenance = require "scripting.provenance"
local records = require "entities.records"
local sliders = require "gameplay.sliders"
local snapshot = require "state.snapshot"
local sound = require "gameplay.sound"
local sources = require "core.sources"
local state = require "core.state"
local string_metatable = require "scripting.string_metatable"
local tables = require "core.tables"
local world = require "state.facts"

local checkpoints = {}

local Sim = environment.moonbox.Sim
local by_object, parts = state.records, class.parts

local SCRIPT_SECTIONS = { members = true, statics = true } -- of a class; only the engine can write to the others
local PERSIST_DEPTH = 13 -- tables, with Sim.Persist itself

local declarations -- a snapshot of the built-in classes' other sections, which checkpoints share
local silenced -- the loops that Stop has ended, which start again when the world does
local boot, start -- checkpoints: with only the built-in classes, and as Stop is to leave things

-- Adds all that scripts can change of what `roots` lead to. On the way, it notes the parents of the classes, and lists
-- the coroutines that have not ended. Gives a list of all that it reached.
local function add_reachable(taken, roots, parents, coroutines)
  local owners, skipped = {}, { [environment.globals] = true }
  for subject, own in next, parts do
    owners[own.lookup], owners[subject.static], owners[subject.subclasses] = subject, subject, subject
  end
  return heap.walk(roots, function(node, visit)
    local thread = type(node) ~= "table" and library.coroutine_of(node)
    if thread and coroutines and coroutine.status(thread) ~= "dead" then table.insert(coroutines, thread) end
    if skipped[node] or thread or heap.is_engine(node) then return end
    local record, subject = by_object[node], owners[node] or parts[node] and node
    if type(node) == "function" then
      for index, value in heap.upvalues(node) do taken:add_upvalue(node, index, value) end
      heap.follow(node, visit)
    elseif subject then
      if not parents or parents[subject] ~= nil then return end
      parents[subject] = rawget(subject, "super") or false
      visit(parents[subject])
      for _, section in ipairs(class.SECTIONS) do
        if SCRIPT_SECTIONS[section] or not names.classes[subject] then visit(parts[subject][section]) end
      end
    elseif not (record and record.family.is_numbered) then
      local family = not record and by_object[rawget(node, "object")] == node and node.family
      if family then skipped[family] = true elseif record then visit(record) end
      taken:add_table(node, family and family.derived)
      heap.follow(node, visit, family and family.derived)
    end
  end)
end

local function add_declarations(taken)
  local roots = {}
  for subject, own in next, parts do
    for _, section in ipairs(names.classes[subject] and class.SECTIONS or {}) do
      roots[#roots + 1] = not SCRIPT_SECTIONS[section] and own[section] or nil
    end
  end
  add_reachable(taken, roots)
end

--- Call when a reload has edited a built-in class.
function checkpoints.outdate_declarations()
  declarations = nil
end

local function roots_of(facts, globals)
  return { facts, globals, environment.moonbox, string_metatable.own }
end

local function may_keep_next(file, text)
  return sources.is_project_file(file) and (text:find("[=,({]%s*next%f[^%w_(]") or text:find("_G.next", 1, true))
end

--- Call when the files have run. Play gets Lua's own `next`, also where they kept theirs, as `local next = next` does.
function checkpoints.release_next()
  local function own(value) return rawequal(value, library.ordered_next) and next or nil end
  heap.follow(environment.globals, own)
  if not next(tables.filter(sources.texts, may_keep_next)) then return end
  snapshot.take(function(unused)
    for _, node in ipairs(add_reachable(unused, roots_of(world.facts(), environment.of_the_world()), {})) do
      if not heap.is_engine(node) then heap.follow(node, own) end
    end
  end)
end

function checkpoints.take()
  declarations = declarations or snapshot.take(add_declarations)
  local facts, globals, parents, coroutines = world.facts(), environment.of_the_world(), {}, {}
  local taken = snapshot.take(function(new) add_reachable(new, roots_of(facts, globals), parents, coroutines) end)
  local titles = {} -- a reload may rename a class
  for subject in next, parents do titles[subject] = subject.name end
  return {
    snapshot = taken, declarations = declarations, facts = facts, globals = globals, parents = parents, titles = titles,
    coroutines = coroutines, origins = provenance.origins, loops = sound.looping(),
  }
end

--- A coroutine cannot be wound back, and goes on from where it is.
function checkpoints.restore(checkpoint)
  world.clear()
  silenced = nil
  if declarations ~= checkpoint.declarations then checkpoint.declarations:restore() end
  declarations, provenance.origins = checkpoint.declarations, checkpoint.origins
  checkpoint.snapshot:restore()
  for subject, parent in next, checkpoint.parents do class.set_parent(subject, parent or nil) end
  for subject, name in next, checkpoint.titles do subject.name = name end
  environment.replace_world(checkpoint.globals)
  world.install(checkpoint.facts)
  world.build(checkpoint.facts)
end

function checkpoints.note_boot()
  names.note()
  boot, Sim.Persist = checkpoints.take(), {}
  start = boot
end

function checkpoints.note_start()
  if silenced then sound.resume(silenced, {}) end
  silenced = nil
  start, control.created_at_start = checkpoints.take(), state.created
  start.origins = start.origins or { start = { snapshot = start.snapshot }, edited = {} }
  provenance.origins = start.origins
end

local function warn_of_coroutine(thread)
  local defined = debug.getinfo(library.bodies[thread] or warn_of_coroutine, "S")
  local file = sources.script(defined.source)
  local _ <close> = fault.blaming(function() return file, defined.linedefined end)
  fault.warn(("coroutine %s:%d"):format(file, defined.linedefined), "Stop cannot wind this coroutine back, so it goes "
    .. "on from where it is. In its place, use a Sequence, which is wound back.")
end

function checkpoints.back_to_start()
  for _, thread in ipairs(start.coroutines) do warn_of_coroutine(thread) end
  sliders.keep_through(checkpoints.restore, start)
  control.is_stopped, silenced = true, start.loops
end

local function is_persistent(key, value, depth)
  if type(key) ~= "string" and type(key) ~= "number" then return false end
  if type(value) == "table" then return depth <= PERSIST_DEPTH and not debug.getmetatable(value) end
  return type(value) ~= "function" and type(value) ~= "thread"
end

--- What a reload's trial runs will see as Sim.Persist.
function checkpoints.note_persist()
  provenance.persist = deep.copy({ Sim.Persist }, is_persistent)[1] or {}
end

function checkpoints.back_to_boot()
  local persist, noted = Sim.Persist, provenance.persist
  sliders.keep_through(checkpoints.restore, boot)
  Sim.Persist, provenance.persist, control.is_stopped = persist, noted, false
end

--- Call after `back_to_boot`, to drop what outlives a world too: typed globals, Sim.Persist, held keys and instruments.
function checkpoints.forget()
  for name in next, environment.typed do rawset(environment.globals, name, nil) end
  environment.typed, Sim.Persist, provenance.persist = {}, {}, {}
  input.reset()
  state.plots, state.sliders, state.settings.slid = {}, {}, nil
  guard.pardon_all()
end

--- Call after `back_to_boot`.
function checkpoints.load_save(save)
  state.settings.slid = nil
  world.build(require("state.reading").read(save))
  for file, text in next, sources.texts do -- the save may be older than a name
    if sources.is_project_file(file) then newer_names.make_way(text) end
  end
end

function checkpoints.tell_loaded()
  for _, record in ipairs(records.living()) do
    if not record.removed_at then hooks.tell(record, "OnLoad") end
  end
end

return checkpoints
