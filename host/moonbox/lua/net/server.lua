-- What net/serving.py asks for, between ticks.
local changes = require "entities.changes"
local classes = require "scripting.classes"
local environment = require "scripting.environment"
local errors = require "scripting.errors"
local events = require "entities.events"
local hooks = require "entities.hooks"
local host = require "core.host"
local lifecycle = require "entities.lifecycle"
local messages = require "net.messages"
local ordered = require "core.ordered"
local players = require "net.players"
local publisher = require "net.publisher"
local state = require "core.state"
local sync = require "physics.sync"
local tables = require "core.tables"
local validators = require "scripting.validators"
local values = require "net.values"

local server = {}

local parties = players.parties
local seen_slots -- state.by_slot, which is another table once the world has been replaced

local function make_player(party, number, wanted)
  local record = state.records[classes.of_entities("Net.SetPlayerClasses", wanted):new()]
  record.party, record.shared, party.record = number, true, record
  if not record.spawned then record.object:Spawn() end
end

local function is_alive(record)
  return record and record.spawned and state.by_id[record.id] == record
end

-- A class that fails is reported, and the party gets a plain Player.
local function give_player(party, number)
  for _, wanted in ipairs { players.class_names() or "Player", environment.built_in.Player } do
    hooks.run({}, "player's class", make_player, party, number, wanted)
    if is_alive(party.record) then
      changes.note(party.record)
      events.post { type = "EntityCreated", entity = party.record.object }
      return players.enter(party.record)
    end
    if party.record then lifecycle.remove(party.record) end
  end
  party.record = nil
end

-- A world that was stopped or loaded has the players of its own time. Those of parties that are here stay theirs.
local function adopt_players()
  local found = tables.map(state.entities, function(record) return is_alive(record) and record.party and record end)
  for _, party in next, parties do
    players.swap(party.record, nil)
    party.record = nil
  end
  for _, record in ipairs(found) do
    local party = parties[record.party]
    if party and not party.record then
      party.record = record
      players.swap(nil, record)
    else
      players.leave(record)
      lifecycle.remove(record)
    end
  end
end

-- A party always has a player: one that a script removes is replaced.
local function provide_players()
  if seen_slots ~= state.by_slot then adopt_players() end
  seen_slots = state.by_slot
  for number, party in ordered.pairs(parties) do
    if not is_alive(party.record) then
      if party.record then players.leave(party.record) end
      party.record = nil
      give_player(party, number)
    end
  end
end

function server.open()
  messages.open()
  provide_players()
end

--- Gives a reason to drop the party, or nil; as do `input` and `event`.
function server.join(number)
  parties[number] = { held = {}, pressed = {}, axes = {}, x = 0.0, y = 0.0 }
  provide_players()
  if not parties[number].record then return "the world has no room for its player" end
end

function server.leave(number)
  local record = parties[number].record
  parties[number] = nil
  if not record then return end
  players.leave(record)
  lifecycle.remove(record)
end

-- An honest party's mouse can be out of range too, under a far camera, so this is no reason to drop it.
local function in_range(coordinate)
  return math.min(math.max(coordinate + 0.0, -validators.LARGEST), validators.LARGEST)
end

function server.input(number, input)
  local party = parties[number]
  party.held, party.struck = tables.set(input.held), tables.copy(tables.set(input.pressed), party.struck)
  party.x, party.y = in_range(input.mouse[1]), in_range(input.mouse[2])
  party.axes = input.axes or {}
end

function server.event(number, event)
  local sender = parties[number].record
  if not sender then return nil end
  local ok, problem = xpcall(messages.relay, errors.capture, event, sender)
  return not ok and "it sent a malformed event" or problem
end

local NONE_PAUSED = values.array {}

local told_scene, told_paused = nil, NONE_PAUSED
local has_paused = false -- ever, so that a scene which starts paused is resumed for one that comes late

local function paused_worlds()
  return values.array(tables.map(state.worlds, function(world) return world.paused and world.number end))
end

local function update(lists, scene, paused)
  local members = { scene = scene and values.write(scene), paused = paused }
  for name, list in next, lists do members[name] = list[1] and values.array(list) end
  if not next(members) then return nil end
  members.type = '"update"'
  return values.object(members)
end

--- The update for the parties that are in step, or nil; the roll, if it has changed; and if asked, the update for
--- those that have just come.
function server.publish(has_newcomers)
  provide_players()
  local news, is_new_roll = publisher.news()
  local scene, paused = host.scene(), paused_worlds()
  news.events = messages.take()
  sync.flush()
  local for_all = update(news, scene ~= told_scene and scene or nil, paused ~= told_paused and paused or nil)
  told_scene, told_paused, has_paused = scene, paused, has_paused or paused ~= NONE_PAUSED
  local for_newcomers = has_newcomers and update({ created = publisher.everything(), events = news.events }, scene,
    has_paused and paused or nil)
  return for_all, is_new_roll and publisher.roll() or nil, for_newcomers or nil
end

--- The id of a party's player, or nil.
function server.player_id(number)
  local record = parties[number].record
  return record and record.id
end

return server
