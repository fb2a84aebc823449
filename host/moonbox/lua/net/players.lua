-- The players: the entity of each party, and on the server its keys.
local class = require "scripting.class"
local environment = require "scripting.environment"
local events = require "entities.events"
local keys = require "gameplay.keys"
local pads = require "gameplay.pads"
local records = require "entities.records"
local roster = require "core.roster"
local state = require "core.state"
local validators = require "scripting.validators"

local players = {}

local NONE = {}
local IDLE = { held = NONE, pressed = NONE, axes = NONE, x = 0.0, y = 0.0 }

local present = roster.new()

players.own = nil -- the record of this machine's, on a joiner
players.parties = {} -- { record, held, pressed, struck: pressed since the last tick, axes, x, y }, on the server

function players.enter(record)
  present:set(record, true)
  events.post { type = "PlayerJoined", player = record.object }
end

function players.leave(record)
  present:set(record, false)
  events.post { type = "PlayerLeft", player = record.object }
end

--- Puts one record in another's place, telling nobody. Either may be nil.
function players.swap(old, new)
  if old then present:set(old, false) end
  if new then present:set(new, true) end
end

function players.list()
  return records.objects(records.living(present:list()))
end

--- The names that Net.SetPlayerClasses was given.
function players.class_names()
  local chosen = state.settings.players or NONE
  return chosen.other, chosen.own
end

function players.poll()
  for _, party in next, players.parties do
    party.pressed, party.struck = party.struck or NONE, nil
  end
end

-- Nil for the player at this machine, whose controls are Input's.
local function controls_of(player, method)
  local record = records.of(records.ENTITY, player, method)
  local party = players.parties[record.party]
  if party and party.record == record then return party end
  if record == players.own then return nil end
  if record.party or record.remote then return IDLE end
  return not class.descends(record.class, environment.built_in.PlayerClient) and IDLE or nil
end

--- `set` is "held" or "pressed".
function players.has_key(player, method, set, key)
  local controls = controls_of(player, method) or state.input
  return controls[set][keys.need(validators.call_name(player, method), key)] == true
end

function players.axis(player, axis)
  local controls = controls_of(player, "Axis")
  local axes = controls and controls.axes or pads.furthest(state.input.pads)
  return (axes[validators.need(validators.call_name(player, "Axis"), pads.AXIS, axis)] or 0) + 0.0
end

function players.mouse(player)
  local controls = controls_of(player, "MousePos")
  if controls then return controls.x, controls.y end
  return environment.moonbox.Input.MousePos()
end

return players
