-- The events that cross: those that wait to be sent, and those that have come.
local events = require "entities.events"
local fault = require "core.fault"
local layouts = require "core.layouts"
local role = require "core.role"
local tables = require "core.tables"
local validators = require "scripting.validators"
local values = require "net.values"

local messages = {}

local LARGEST = layouts.LARGEST_EVENT

local BUILT_IN = tables.set [[Tick AfterTick CollisionBegin CollisionEnd CollisionEvent JointBroken KeyDown KeyUp
  MouseDown MouseUp EntityCreated PlayerJoined PlayerLeft ItemUsed StatChanged InventoryChanged]]

messages.BURST = "moonbox.Burst" -- see effects.lua
BUILT_IN[messages.BURST] = true

local outbox -- JSON texts; nil unless there is a connection

function messages.open()
  outbox = outbox or {}
end

function messages.take()
  local taken = outbox
  outbox = {}
  return taken
end

local function text_of(name, data_text, sender)
  return values.object { type = '"event"', name = values.quote(name), data = data_text, from = sender and sender.id }
end

local function data_of(msg)
  local data = tables.copy(msg)
  data.type, data.from = nil, nil
  return data
end

--- Sends the parties an event of the engine's own, if there is a connection.
function messages.send(name, data)
  local text = outbox and values.write(data)
  if text then outbox[#outbox + 1] = text_of(name, text) end
end

--- Net.Emit. A joiner hears its own event when the server sends it back, so that all hear events in one order.
function messages.emit(name, data)
  local msg = events.message("Net.Emit", name, data)
  if BUILT_IN[name] then fault.raise("Net.Emit cannot send %s, which is a built-in type. Choose another.", name) end
  if msg.from ~= nil then fault.warn("from", "Net.Emit sets msg.from itself, so the data's `from` is left out.") end
  values.need("Net.Emit", name)
  local text = text_of(name, values.need("Net.Emit", data_of(msg)))
  if #text > LARGEST then
    fault.raise("Net.Emit can send %d bytes in one event, and %s takes %d. Split it.", LARGEST, fault.show(name), #text)
  end
  if outbox then outbox[#outbox + 1] = text end
  msg.from = nil
  if not role.is_joiner then events.post(msg) end
end

--- Queues an event that has come, with its sender's record if it has one. Gives the message; or nil, and why not.
function messages.deliver(event, sender)
  if BUILT_IN[event.name] then return nil, "it sent the built-in event " .. event.name end
  local msg = values.read(event.data)
  if type(msg) ~= "table" or debug.getmetatable(msg) or not validators.text.parse(event.name) then
    return nil, "it sent a malformed event"
  end
  msg.type, msg.from = event.name, sender and sender.object
  events.post(msg)
  return msg
end

--- Delivers a party's event on the server, and passes it on to all. Gives a reason to drop the party, or nil.
function messages.relay(event, sender)
  local msg, problem = messages.deliver(event, sender)
  if not msg then return problem end
  outbox[#outbox + 1] = text_of(event.name, values.need("Net.Emit", data_of(msg)), sender)
end

return messages
