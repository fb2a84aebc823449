-- What keeper.py asks for, to stop, restart, save and load.
local control = require "state.control"
local environment = require "scripting.environment"
local hooks = require "entities.hooks"
local names = require "state.names"
local provenance = require "scripting.provenance"
local snapshot = require "state.snapshot"
local state = require "core.state"
local world = require "state.facts"

local checkpoints = {}

local Sim = environment.moonbox.Sim

local bare, start -- snapshots: with only the built-in classes, and as Stop is to leave things

function checkpoints.note_bare()
  names.note()
  bare, Sim.Persist = snapshot.take(), {}
  start = bare
end

function checkpoints.note_start()
  start = snapshot.take()
end

function checkpoints.back_to_start()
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
function checkpoints.note_persist()
  provenance.persist = plain_copy(Sim.Persist, 0) or {}
end

function checkpoints.back_to_bare()
  local persist, noted = Sim.Persist, provenance.persist
  snapshot.restore(bare)
  Sim.Persist, provenance.persist, control.is_stopped = persist, noted, false
end

--- Call after `back_to_bare`.
function checkpoints.load_save(save)
  world.build(require("state.reading").read(save))
end

function checkpoints.tell_loaded()
  for _, record in ipairs(table.move(state.entities, 1, #state.entities, 1, {})) do
    if not record.removed_at then hooks.tell(record, "OnLoad") end
  end
end

return checkpoints
