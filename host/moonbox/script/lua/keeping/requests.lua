-- What keeper.py asks for, to stop, restart, save and load.
local control = require "control"
local environment = require "environment"
local fault = require "fault"
local guard = require "guard"
local hooks = require "hooks"
local host = require "host"
local names = require "keeping.names"
local ordered = require "ordered"
local origin = require "origin"
local snapshot = require "keeping.snapshot"
local state = require "state"
local world = require "keeping.world"

local keeping = {}

local Sim = environment.moonbox.Sim

local bare, start -- snapshots: with only the built-in classes, and as Stop is to leave things

function keeping.note_bare()
  names.note()
  bare, Sim.Persist = snapshot.take(), {}
  start = bare
end

function keeping.note_start()
  guard.set_ticking(true) -- neither Ctrl-C nor the memory cap may stop the engine half way
  start = snapshot.take()
end

function keeping.back_to_start()
  guard.set_ticking(true)
  snapshot.restore(start)
  control.is_stopped = true
end

local function plain_copy(value, depth)
  if type(value) ~= "table" then return type(value) ~= "function" and type(value) ~= "thread" and value or nil end
  if debug.getmetatable(value) or depth > 12 then return nil end
  local copy = {}
  for key, item in next, value do
    if type(key) == "string" or type(key) == "number" then copy[key] = item and plain_copy(item, depth + 1) end
  end
  return copy
end

--- What a reload's trial runs will see as Sim.Persist.
function keeping.note_persist()
  origin.persist = plain_copy(Sim.Persist, 0) or {}
end

function keeping.back_to_bare()
  guard.set_ticking(true)
  local persist, noted = Sim.Persist, origin.persist
  snapshot.restore(bare)
  Sim.Persist, origin.persist, control.is_stopped = persist, noted, false
end

function keeping.save_text()
  return require("keeping.writing").save()
end

function keeping.hash()
  return host.digest(require("keeping.writing").world())
end

--- Raises unless a scene starts.
function keeping.check_scene(take)
  require("reload.trial").run(take)
end

local function rehearse_load(engine, save)
  engine("keeping.names").note()
  engine("keeping.world").build(engine("keeping.reading").read(save))
  engine("requests").looks()
  local Camera = engine("environment").moonbox.Camera
  Camera.SetZoom(Camera.GetZoom())
  Camera.SetPos(Camera.GetPos())
end

--- Raises unless a save can be loaded: `bare_take` is an engine to try it in, and `take` is today's class files.
function keeping.check_save(save, bare_take, take)
  local trial = require "reload.trial"
  local starts, current = pcall(trial.run, take)
  if not starts then fault.raise("it cannot be brought to today's classes, which fail: %s", tostring(current)) end
  local today, run = current.require("classes").by_name, trial.run(bare_take)
  trial.check(run, rehearse_load, run.require, save)

  local missing, class_files = {}, run.require("origin").class_files
  for _, record in ipairs(run.require("defaults").holders()) do
    local owner = record.class
    while owner do
      local file = run.parts[owner].engine.file
      if class_files[file] and not today[owner.name] then missing[("%s (%s)"):format(owner.name, file)] = true end
      owner = rawget(owner, "super")
    end
  end
  if next(missing) then
    fault.raise("it needs the class %s, which this project does not have", table.concat(ordered.keys(missing), " and "))
  end
end

--- Call after `back_to_bare`.
function keeping.load_save(save)
  guard.set_ticking(true)
  world.build(require("keeping.reading").read(save))
end

function keeping.tell_loaded()
  for _, record in ipairs(table.move(state.entities, 1, #state.entities, 1, {})) do
    if not record.removed_at then hooks.tell(record, "OnLoad") end
  end
end

return keeping
