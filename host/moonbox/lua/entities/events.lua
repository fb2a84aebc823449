-- The one dispatcher: broadcast and addressed messages, first in, first out.
local environment = require "scripting.environment"
local fault = require "core.fault"
local hooks = require "entities.hooks"
local pausing = require "entities.pausing"
local records = require "entities.records"
local roster = require "core.roster"
local state = require "core.state"
local validators = require "scripting.validators"

local events = {}

-- A reply is a message that a handler sends. Past either limit in one tick, a reply that its own type led to is
-- taken to go on for ever; past PATIENCE times the limit, any reply is.
local LONGEST_CHAIN = 10000 -- replies, each to the one before
local MOST_WORK = 400000 -- replies sent, and handlers called with one
local PATIENCE = 4
local LONGEST_RING = 64 -- replies to look back through for the same type

local LISTENING = records.family("a subscription", nil, { kept = "type listener", derived = "_linked" })
local NONE = {}

local by_type = {} -- { roster, by_listener }, for the types that have listeners
-- An entry of state.messages is { msg, type, target: a record or nil, cause: the entry that it replies to, chain }

local current -- the entry that is being delivered
local work, endless = 0, {} -- in this tick; the types whose replies are thrown away
local waiting, is_waiting = {}, {} -- the entries that this tick's drain has kept for a paused world; their targets

-- What is queued in the tick that resumes a world reaches it already, so that it can be told of that.
local function is_paused(entity)
  return entity.id and pausing.holds(entity) and (not current or state.worlds[entity.world].paused)
end

local function update_hearing()
  hooks.set_all_hear(by_type.CollisionBegin ~= nil or by_type.CollisionEnd ~= nil)
end

function LISTENING.link(subscription)
  local those = by_type[subscription.type] or { roster = roster.new(), by_listener = {} }
  by_type[subscription.type], those.by_listener[subscription.listener] = those, subscription
  subscription._linked = { subscription.type, subscription.listener }
  those.roster:set(subscription, true)
  update_hearing()
end

function LISTENING.unlink(subscription)
  local type, listener = table.unpack(subscription._linked)
  local those = by_type[type]
  those.roster:set(subscription, false)
  if those.by_listener[listener] == subscription then those.by_listener[listener] = nil end
  if not next(those.roster.members) then by_type[type] = nil end
  update_hearing()
end

--- Whether a broadcast of this type would reach anyone.
function events.is_heard(type)
  return by_type[type] ~= nil
end

local function notify(subscription, msg)
  local listener = subscription.listener
  if current and current.cause then work = work + 1 end
  if type(listener) == "function" then return hooks.run(subscription, "listener", listener, msg) end
  local record = state.records[listener]
  if record then return hooks.call(record, "HandleMessage", msg) end
  hooks.run(subscription, "HandleMessage", listener.HandleMessage, listener, msg)
end

--- Delivers a message to its type's listeners now. `told` is a set of entity records that have had it already.
function events.broadcast(msg, told)
  local those = by_type[msg.type]
  if not those then return end
  for subscription in those.roster:each() do
    local owner = subscription.owner
    local entity = owner and (told or pausing.is_any) and (owner.owner or owner)
    if not (entity and ((told or NONE)[entity] or is_paused(entity))) then notify(subscription, msg) end
  end
end

--- Queues a message, for one entity's record or for all listeners.
function events.post(msg, target)
  table.insert(state.messages, {
    msg = msg, type = msg.type, target = target, cause = current, chain = current and current.chain + 1 or 1,
  })
end

local DRAINING = setmetatable({}, {
  __close = function()
    current, work, endless = nil, 0, {}
    if not waiting[1] then return end
    state.messages = table.move(state.messages, 1, #state.messages, #waiting + 1, waiting)
    waiting, is_waiting = {}, {}
  end,
})

local function deliver(entry)
  current = entry
  local target = entry.target
  if not target then return events.broadcast(entry.msg) end
  if target.removed_at then return end
  if pausing.is_any and (is_waiting[target] or is_paused(target)) then
    waiting[#waiting + 1], is_waiting[target], entry.cause, entry.chain = entry, true, nil, 1
  else
    hooks.tell(target, "HandleMessage", entry.msg)
  end
end

--- Delivers the queue, and what its handlers add to it.
function events.drain()
  if not state.messages[1] then return end
  local _ <close> = DRAINING
  while state.messages[1] do
    local queue = state.messages
    state.messages = {}
    for _, entry in ipairs(queue) do
      if not (entry.cause and endless[entry.type]) then deliver(entry) end
    end
  end
end

local function is_echo(type_name)
  local entry = current
  for _ = 1, LONGEST_RING do
    if not entry or entry.type == type_name then return entry ~= nil end
    entry = entry.cause
  end
  return false
end

local function check_reply(call, type_name)
  work = work + 1
  local load = math.max(current.chain / LONGEST_CHAIN, work / MOST_WORK)
  if load < 1 or load < PATIENCE and not is_echo(type_name) then return end
  endless[type_name] = true
  fault.raise("%s: this handler sends %s without end, so the tick could never finish. Send it from a timer, or "
    .. "stop when the work is done.", call, fault.show(type_name))
end

local function message(call, type_name, data)
  validators.accept(call, validators.text, type_name)
  if data ~= nil and type(data) ~= "table" then
    fault.raise("%s needs a table of data, such as { amount = 3 }, got %s.", call, fault.show(data))
  end
  local msg = { type = type_name }
  for key, value in next, data or NONE do
    if key == "type" then fault.raise("%s: the data has a `type`, and msg.type is the message's. Rename it.", call) end
    msg[key] = value
  end
  if current then check_reply(call, type_name) end
  return msg
end

events.message = message

local LISTENER = {
  needs = "a function or an object with HandleMessage, and then a type",
  parse = function(listener, type_name)
    local listens = type(listener) == "function" or type(listener) == "table" and listener.HandleMessage ~= nil
    if listens and type(type_name) == "string" then return listener end
  end,
}

local function subscription_of(listener, type)
  return by_type[type] and by_type[type].by_listener[listener]
end

--- Ends all of a listener's subscriptions.
function events.forget(listener)
  for type in next, by_type do
    local subscription = subscription_of(listener, type)
    if subscription then records.drop(subscription) end
  end
end

--- A message's type: any string, or one that moonbox sends.
---@alias MessageType string
---| "Tick"              # before `Think`, with `dt`
---| "AfterTick"         # at the end of a tick, with `dt`
---| "CollisionBegin"    # with `a`, `b` and `contact`; also sent to both entities, with `other`
---| "CollisionEnd"      # with `a` and `b`; also sent to both entities, with `other`
---| "CollisionEvent"    # from a CollisionBoxComponent, with `actor` and `other`
---| "JointBroken"       # with `joint`, `entity`, `other` and `force`
---| "KeyDown"           # with `key`, and `pad` for a pad's button
---| "KeyUp"             # with `key`, and `pad` for a pad's button
---| "TextInput"         # with `text`
---| "MouseDown"         # with `x`, `y`, `screen_x`, `screen_y` and `button`
---| "MouseUp"           # with `x`, `y`, `screen_x`, `screen_y` and `button`
---| "MouseWheel"        # with `dx`, `dy`, `x`, `y`, `screen_x` and `screen_y`
---| "PadConnected"      # with `pad` and `name`
---| "PadDisconnected"   # with `pad`
---| "PlayerJoined"      # with `player`
---| "PlayerLeft"        # with `player`
---| "EntityCreated"     # from `Net.Spawn`, with `entity`
---| "StatChanged"       # sent to a player, with `stat`, `value` and `old`
---| "InventoryChanged"  # sent to a player, with `item`, `count` and `old`
---| "ItemUsed"          # sent to a player, with `item`
---| "AnimationEnded"    # sent to an entity, with `clip` and `component`

--- What a listener gets: the sender's data, and `type`. The other fields here are those of moonbox's own messages.
---@class Message
---@field type MessageType
---@field from Player?      after `Net.Emit`, the sender's player; nil from the server
---@field dt number         seconds
---@field a Body            one of a colliding pair
---@field b Body            the other of the pair
---@field other Body        what the entity has met, or was joined to
---@field contact Contact
---@field actor Entity      the owner of the collision box
---@field joint Joint
---@field entity Entity
---@field force number      what broke the joint
---@field key Key
---@field text string       what was typed, in UTF-8
---@field pad integer       its number, from 1
---@field name string       the pad's model
---@field dx number         notches of the wheel to the right
---@field dy number         notches away from the user
---@field button integer    1 is left, 2 right and 3 middle
---@field x number          the world point under the mouse
---@field y number
---@field screen_x number   the same point, in the window's pixels
---@field screen_y number
---@field player Player
---@field stat string
---@field item string
---@field count integer     how many of the item there are now
---@field [string] any

--- Messages, delivered first in, first out.
local Events = {}

--- Delivers the messages of a type to a listener. Listening twice is the same as once.
--- An entity or a component stops listening when it is removed.
---@param listener fun(msg: Message)|table a function, or an object with HandleMessage
---@param type MessageType
function Events.ListenFor(listener, type)
  validators.accept("Events.ListenFor", LISTENER, listener, type)
  local owner = state.records[listener]
  if subscription_of(listener, type) or owner and owner.removed_at then return end
  records.start(records.new(LISTENING, {}, { type = type, listener = listener, owner = owner }))
end

--- Undoes `ListenFor`.
---@param listener function|table
---@param type MessageType
function Events.UnlistenFrom(listener, type)
  validators.accept("Events.UnlistenFrom", LISTENER, listener, type)
  local subscription = subscription_of(listener, type)
  if subscription then records.drop(subscription) end
end

--- Queues a message for all that listen for its type.
---@param type MessageType
---@param data? table copied into `msg`
function Events.Emit(type, data)
  events.post(message("Events.Emit", type, data))
end

local ADDRESS = {
  needs = "an entity or its id first",
  parse = function(to)
    local record, id = records.find(records.ENTITY, to) or state.by_id[to], validators.count.parse(to)
    if record or id and (id >= 1 and id < state.next_id or state.claimed_ids[id]) then return record or false end
  end,
}

--- Queues a message for one entity and its components. One that has been removed gets nothing.
---@param to Entity|integer
---@param type MessageType
---@param data? table copied into `msg`
function Events.Send(to, type, data)
  local target, msg = validators.need("Events.Send", ADDRESS, to), message("Events.Send", type, data)
  if target then events.post(msg, target) end
end

environment.offer("Events", Events)

return events
