-- What net/joining.py asks for, between ticks. The host has checked the form of each update.
local changes = require "entities.changes"
local class = require "scripting.class"
local classes = require "scripting.classes"
local effects = require "net.effects"
local environment = require "scripting.environment"
local errors = require "scripting.errors"
local events = require "entities.events"
local fault = require "core.fault"
local lifecycle = require "entities.lifecycle"
local messages = require "net.messages"
local motion = require "entities.motion"
local ordered = require "core.ordered"
local packing = require "core.packing"
local pads = require "gameplay.pads"
local players = require "net.players"
local replicas = require "net.replicas"
local state = require "core.state"
local sync = require "physics.sync"
local tables = require "core.tables"
local values = require "net.values"

local joiner = {}

local NONE = {}

local known = {} -- by id: the server's birth, with its parts as they are now, and its `record` here
local own_id
local seen_slots -- state.by_slot, which is another table once the world has been replaced
local is_new_roll = false
local paused -- the set of the server's paused worlds' numbers, once it has said

local function remove(id)
  local record = state.by_id[id] or known[id] and known[id].record
  if record and known[id] and known[id].player then players.leave(record) end
  if state.by_id[id] then lifecycle.remove(record) end
  known[id], is_new_roll = nil, true
end

local function make(birth)
  local is_own = birth.player and birth.id == own_id
  local own_name = is_own and (select(2, players.class_names()) or birth.player)
  birth.wanted = own_name or birth.class
  birth.record, is_new_roll = replicas.make(birth, birth.wanted, is_own and "PlayerClient" or birth.base), true
  if is_own then players.own = birth.record end
end

-- All are made before any gets its parts, which may refer to the others.
-- A player that comes again with the same id, as after a load, has neither left nor joined.
local function create(births)
  local stays = {}
  for _, birth in ipairs(births) do
    local former = known[birth.id]
    if former and former.player and birth.player then
      players.swap(former.record, nil)
      stays[birth], known[birth.id] = true, nil
    end
    remove(birth.id)
    known[birth.id] = birth
    make(birth)
  end
  for _, birth in ipairs(births) do
    local record = birth.record
    if record then
      replicas.dress(record, birth.parts)
      events.post { type = "EntityCreated", entity = record.object }
      if stays[birth] then players.swap(nil, record) elseif birth.player then players.enter(record) end
    end
  end
end

local function change(news)
  local birth, names = known[news.id], {}
  if not birth then return end
  for name, value in next, news.parts do birth.parts[name], names[name] = value, true end
  for _, name in ipairs(news.unset) do birth.parts[name], names[name] = nil, true end
  if birth.record and not birth.record.removed_at then replicas.dress(birth.record, birth.parts, names) end
end

-- An event whose sender is unknown must not pass for the server's.
local function deliver(event)
  if event.name == messages.BURST then return effects.burst(event.data) end
  local sender = event.from and known[event.from] and known[event.from].record
  if sender or not event.from then messages.deliver(event, sender) end
end

local classes_version

-- A reload may have brought or mended a class that a built-in one was standing in for.
local function replace_stand_ins()
  if classes_version == class.version then return end
  classes_version = class.version
  local births = {}
  for _, birth in ordered.pairs(known) do
    local record = birth.record
    if record and not record.removed_at and record.class.name ~= birth.wanted and classes.by_name[birth.wanted] then
      motion.current(record)
      birth.motion, births[#births + 1] = { record.angle, record.x, record.y, record.vx, record.vy, record.spin }, birth
    end
  end
  create(births)
end

-- A world that is as it was on the server keeps what a script here has made of it.
local function follow_pauses(before)
  for number, world in ipairs(paused and state.worlds or NONE) do
    if not before or before[number] ~= paused[number] then world.paused = paused[number] end
  end
end

-- Stop, Load and Restart here replace the local world alone.
local function keep_up()
  if seen_slots == state.by_slot then return replace_stand_ins() end
  seen_slots, changes.noted, is_new_roll = state.by_slot, {}, true
  follow_pauses()
  for _, record in ipairs(state.entities) do
    if record.remote and not record.removed_at then lifecycle.discard(record) end
  end
  local births = {}
  for _, birth in ordered.pairs(known) do
    players.swap(birth.record, nil)
    births[#births + 1] = birth
  end
  known = {}
  create(births)
end

function joiner.load_scene(name)
  local ok, caught = xpcall(environment.moonbox.Sim.LoadScene, errors.capture, name)
  if not ok then return fault.warn("scene " .. name, "cannot follow the server: %s", errors.report(caught).message) end
  for _, birth in next, known do players.swap(birth.record, nil) end
  known = {} -- they were of the old scene, and the update brings the new one's
end

--- Call before the update that creates it.
function joiner.own(id)
  own_id = id
end

function joiner.update(update)
  keep_up()
  if update.paused then
    local before = paused
    paused = tables.set(update.paused)
    follow_pauses(before)
  end
  for _, id in ipairs(update.removed or NONE) do -- a player leaves before its successor joins, as on the server
    local birth = known[id]
    if birth and birth.player and birth.record then players.leave(birth.record) end
    if birth then birth.player = nil end
  end
  create(update.created or NONE)
  for _, news in ipairs(update.changed or NONE) do change(news) end
  for _, event in ipairs(update.events or NONE) do deliver(event) end
  for _, id in ipairs(update.removed or NONE) do remove(id) end
end

--- The id and the slot of each shared entity, packed; nil if they are as they were.
function joiner.roll()
  keep_up()
  for record in next, changes.noted do is_new_roll = is_new_roll or record.remote and record.removed_at end
  changes.noted = {}
  if not is_new_roll then return nil end
  local rows = {}
  for id, birth in next, known do
    local record = birth.record
    if record and not record.removed_at then rows[#rows + 1], rows[#rows + 2] = id, record._slot end
  end
  is_new_roll = false
  sync.flush()
  return packing.pack(rows)
end

local sent_held, sent_mouse, sent_axes

--- A line for each message to send. A move of the mouse or a stick alone waits until `mouse_is_due`.
function joiner.outgoing(has_ticked, mouse_is_due)
  local texts, input = messages.take(), state.input
  local held, pressed = values.write(ordered.keys(input.held)), has_ticked and ordered.keys(input.pressed) or NONE
  local mouse = values.write { environment.moonbox.Input.MousePos() }
  local axes = pads.furthest(input.pads)
  for axis, value in next, axes do axes[axis] = values.write(value) end
  axes = next(axes) and values.object(axes)
  if held ~= sent_held or pressed[1] or mouse_is_due and (mouse ~= sent_mouse or axes ~= sent_axes) then
    sent_held, sent_mouse, sent_axes = held, mouse, axes
    local members = { type = '"input"', held = held, pressed = values.write(pressed), mouse = mouse, axes = axes }
    table.insert(texts, 1, values.object(members))
  end
  return table.concat(texts, "\n")
end

return joiner
