-- Net: one world on several machines. With no connection, this machine is a server that nobody has joined.
local changes = require "entities.changes"
local class = require "scripting.class"
local classes = require "scripting.classes"
local environment = require "scripting.environment"
local events = require "entities.events"
local fault = require "core.fault"
local messages = require "net.messages"
local players = require "net.players"
local records = require "entities.records"
local role = require "core.role"
local state = require "core.state"
local validators = require "scripting.validators"

local ENTITY = records.validator(records.ENTITY, "an entity")

--- One world on several machines.
local Net = {}

--- True unless this sandbox has joined another.
---@return boolean
function Net.IsServer()
  return not role.is_joiner
end

local function check_sharable(record)
  local name = tostring(record.object)
  if role.is_joiner then
    fault.raise("Net.Spawn is for the server. Put it under `if Net.IsServer() then`, or ask the server with Net.Emit.")
  elseif record.shared and record.spawned then
    fault.raise("Net.Spawn: %s is shared already. Call it once.", name)
  elseif record.given and record.given.id and record.id > role.LAST_SHARED_ID then
    fault.raise("Net.Spawn: %s needs an id of at most %d. Those above are the joiners' own.", name, role.LAST_SHARED_ID)
  end
end

--- Spawns an entity, unless that has been done, and makes it on every party. Only the server may.
---@generic T: Entity
---@param entity T
---@return T
function Net.Spawn(entity)
  validators.need("Net.Spawn", ENTITY, entity)
  local record = records.writable(records.ENTITY, entity, "Net.Spawn")
  if not record or role.is_copying then return entity end
  check_sharable(record)
  record.shared = true
  events.post { type = "EntityCreated", entity = entity }
  if not record.spawned then entity:Spawn() end
  changes.note(record)
  return entity
end

--- Queues a message for the listeners of every party, this one too. `msg.from` is the sender's player.
---@param type MessageType
---@param data? table numbers, strings, booleans, shared entities and tables of those
function Net.Emit(type, data)
  if not role.is_copying then messages.emit(type, data) end
end

--- A player for each party that has joined, oldest first.
---@return Player[]
function Net.Players()
  return players.list()
end

--- This machine's player: nil on the server, and until the server has made it.
---@return PlayerClient?
function Net.LocalPlayer()
  return players.own and not players.own.removed_at and players.own.object or nil
end

local function player_class_name(wanted)
  local found = classes.of_entities("Net.SetPlayerClasses", wanted)
  if class.descends(found, environment.built_in.Player) then return found.name end
  fault.raise('Net.SetPlayerClasses needs classes of players, and %s is not one. Write class("%s", Player).',
    found.name, found.name)
end

--- Chooses the classes of the players that are made from now on.
---@param Other table|string on the server, and on the other joiners
---@param Own? table|string on the player's own machine; PlayerClient if left out
function Net.SetPlayerClasses(Other, Own)
  validators.not_drawing("Net.SetPlayerClasses")
  local has_own = Own ~= nil or validators.undefined_global()
  state.settings.players = { other = player_class_name(Other), own = has_own and player_class_name(Own) or nil }
end

local function number_apart()
  state.next_id = role.LAST_SHARED_ID + 1
end

if role.is_joiner then number_apart() end -- a trial run

--- Call before any script runs.
local function become_joiner()
  role.is_joiner = true
  number_apart()
  messages.open()
end

environment.offer("Net", Net)

return { become_joiner = become_joiner }
