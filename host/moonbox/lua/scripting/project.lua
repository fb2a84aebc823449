-- Runs a project's files: its classes in whatever order they need, its modules, and the scene.
local class = require "scripting.class"
local classes = require "scripting.classes"
local environment = require "scripting.environment"
local errors = require "scripting.errors"
local fault = require "core.fault"
local guard = require "core.guard"
local host = require "core.host"
local newer_names = require "scripting.newer_names"
local provenance = require "scripting.provenance"
local sources = require "core.sources"
local tables = require "core.tables"
local validators = require "scripting.validators"

local project = {}

local results = {} -- what each file that has run returned, or true, by its name
project.results = results
local running = {} -- names
local loading = 0

function project.is_loading()
  return loading > 0
end

local function globals_for(file)
  return sources.is_built_in(file) and environment.built_in or environment.globals
end

--- A file's chunk and its text. Raises if it cannot be read or compiled.
function project.compile(file)
  local text, problem = host.read_script(file)
  if not text then error(errors.in_file(file, problem), 0) end
  if not sources.is_built_in(file) then newer_names.make_way(text) end
  local chunk, syntax = sources.compile(file, text, globals_for(file))
  return chunk or error(errors.syntax(file, syntax), 0), text
end

local RUN = {
  __close = function(run)
    running[run.file], loading = nil, loading - 1
    provenance.enter(run.outer)
  end,
}

--- Runs a file, unless it has run, and gives what it returned.
function project.load(file)
  if results[file] == nil then
    local chunk, abridged = project.compile(file), provenance.abridged[file]
    chunk = abridged and load(abridged, "@" .. file, "t", globals_for(file)) or chunk
    running[file], loading = true, loading + 1
    local _ <close> = setmetatable({ file = file, outer = provenance.enter(file, true) }, RUN)
    local result = chunk((file:gsub("%.lua$", ""):gsub("/init$", ""):gsub("/", ".")))
    results[file] = result == nil or result
  end
  return results[file]
end

local STANDARD = tables.set "_G coroutine debug math os string table utf8"

--- Runs `lib/util.lua` of the project for "lib.util", once, and gives what it returned.
---@param name string
local function require_module(name)
  local file, problem = host.find_module(validators.need("require", validators.text, name))
  if not file and STANDARD[name] then return environment.pristine[environment.globals][name] end
  if not file then fault.raise("require %s", problem) end
  if running[file] then
    fault.raise("require %s: %s is still loading, because the files require each other. Move the require into the "
      .. "function that needs it.", fault.show(name), file)
  end
  return (project.load(file))
end

--- Runs a file of the project once, and gives its result: `require "lib.util"` loads lib/util.lua.
---@type fun(module: string): any
environment.globals.require = require_module
environment.built_in.require = function(name) return require(name:match("^engine%.(.*)")) end

-- Each class file runs in a coroutine, which waits when it reads a class that another file has yet to define.
local jobs = {} -- by class name, while class files load

local function wait_for(name)
  local job, waiter = jobs[name], jobs[coroutine.running()]
  if job and not job.done and waiter and waiter ~= job and coroutine.isyieldable() then coroutine.yield(job) end
  return job
end

function environment.resolve(name)
  return wait_for(name) and (rawget(environment.globals, name) or environment.moonbox[name]) or nil
end

setmetatable(environment.built_in, {
  __index = function(globals, name) return wait_for(name) and rawget(globals, name) end,
})

local function is_ready(job)
  return job.done or rawget(job.globals, job.name) ~= nil
end

local function finish(job)
  job.done = true
  local named = classes.by_name[job.name]
  local defined = rawget(job.globals, job.name) or classes.file_of(named) == job.file and named
  if not class.is_class(defined) then return end
  if not sources.is_built_in(job.file) then
    job.globals[job.name] = defined
  elseif environment.moonbox[job.name] == nil then
    environment.offer(job.name, defined)
  end
end

local function advance(job)
  job.started, job.awaits = true, nil
  while true do
    local _, awaited, caught = coroutine.resume(job.thread)
    if coroutine.status(job.thread) == "dead" then
      if not awaited then error(errors.report(caught), 0) end
      return finish(job)
    end
    if jobs[type(awaited) == "table" and awaited.thread] then
      if not awaited.started then advance(awaited) end
      job.awaits = not is_ready(awaited) and awaited or nil
      if job.awaits then return end
    end
  end
end

local function next_job(queue)
  local stuck
  for _, job in ipairs(queue) do
    if not job.done then
      if not job.awaits or is_ready(job.awaits) then return job end
      stuck = stuck or job
    end
  end
  return stuck -- the files wait for each other, so this one goes on, and reads nil
end

local function plan(file)
  local name = file:match("([^/]*)%.lua$")
  if jobs[name] then
    fault.raise("%s and %s are both named after the class %s. Rename one.", jobs[name].file, file, name)
  end
  local globals = globals_for(file)
  local thread = guard.watch(coroutine.create(function()
    return xpcall(project.load, errors.capture, file)
  end))
  local job = { file = file, name = name, globals = globals, thread = thread }
  jobs[name], jobs[thread], environment.expected[name] = job, job, true
  provenance.class_files[file] = true
  if rawequal(rawget(globals, name), environment.moonbox[name]) then globals[name] = nil end
  return job
end

local CLEAR_JOBS = setmetatable({}, {
  __close = function()
    for name, job in next, jobs do
      if job.globals[name] == nil and type(name) == "string" then job.globals[name] = environment.moonbox[name] end
      if not guard.stop then coroutine.close(job.thread) end
    end
    jobs, environment.expected = {}, {}
  end,
})

--- Runs class files, all built in or all the project's.
function project.load_classes(...)
  local _ <close> = CLEAR_JOBS
  local queue = {}
  for index, file in ipairs { ... } do queue[index] = plan(file) end
  for job in next_job, queue do advance(job) end
end

--- Call when the engine's own modules have loaded, and before any file does.
function project.open()
  environment.seal()
  provenance.has_booted = true
end

return project
