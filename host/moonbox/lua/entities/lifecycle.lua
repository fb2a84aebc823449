-- Creates, spawns and removes entities, and keeps the entity table.
local changes = require "entities.changes"
local class = require "scripting.class"
local fault = require "core.fault"
local guard = require "core.guard"
local hooks = require "entities.hooks"
local motion = require "entities.motion"
local pausing = require "entities.pausing"
local props = require "entities.props"
local provenance = require "scripting.provenance"
local records = require "entities.records"
local role = require "core.role"
local state = require "core.state"
local validators = require "scripting.validators"

local lifecycle = {}

local NONE = {}

records.ENTITY.__index.slots = math.huge

--- Has `equip(record)` prepare each new entity of a class, whatever its `initialize` does.
function lifecycle.equip(owner, equip, again_on_rebuild)
  local engine = class.parts[owner].engine
  engine.equip, engine.renew = equip, again_on_rebuild and equip
end

--- Runs each "equip", or each "renew", of a class and its ancestors.
function lifecycle.fit(record, owner, step)
  local lineage = class.ancestry[owner]
  for index = #lineage, 1, -1 do
    local own = lineage[index].engine[step]
    if own then own(record) end
  end
end

local function next_id()
  local id = state.next_id
  while state.claimed_ids[id] do id, state.claimed_ids[id] = id + 1, nil end
  state.next_id = id + 1
  return provenance.planned_ids and (provenance.planned_ids[id] or id + (1 << 40)) or id
end

local function claim_id(wanted)
  local id = validators.count.parse(wanted)
  if not id or id < 1 or id > 2 ^ 53 then
    fault.raise("An id needs to be a whole number from 1, got %s. Leave it out to get the next.", fault.show(wanted))
  end
  if id < state.next_id and not role.is_servers_id(id) or state.claimed_ids[id] or state.by_id[id] then
    local holder = state.by_id[id]
    fault.raise("The id %d %s. Ask for another, or leave it out to get the next.", id,
      holder and "is in use by " .. records.title(holder) or "has been used, and ids are never reused")
  end
  state.claimed_ids[id] = true
  return id
end

local observers = {}

--- For a module to call as it loads. `react` gets each record that has been removed or has lost its body.
function lifecycle.on_leave(react)
  table.insert(observers, react)
end

function lifecycle.leave(record)
  for index = 1, #observers do observers[index](record) end
end

--- Takes an entity out of the table and its world, without telling it.
function lifecycle.discard(record)
  changes.release(record)
  record.removed_at, state.by_id[record.id], state.count = records.this_tick(), nil, state.count - 1
  for index = 1, #(record.shapes or NONE) do record.shapes[index].removed_at = record.removed_at end
  records.drop_dependants(record)
  hooks.enlist(record)
  lifecycle.leave(record)
  -- A new list, so that a loop over the old one is safe.
  if #state.entities > state.count * 1.25 + 32 then state.entities = records.living() end
end

function lifecycle.remove(record)
  validators.not_drawing("Remove")
  if record.removed_at then return end
  lifecycle.discard(record)
  hooks.tell(record, "OnRemove")
end

local DEEPEST_NESTING = 500
local nesting = 0 -- entities whose making has begun and not ended

-- If making an entity fails, it goes, with all that its `initialize` made, and their ids are free again.
local ATTEMPT = {
  __close = function(attempt)
    nesting = attempt.nesting
    if attempt.done then return end
    local entities = state.entities
    for index = #entities, 1, -1 do
      local record = entities[index]
      if record.order < attempt.order then break end
      if not record.removed_at then lifecycle.discard(record) end
      state.claimed_ids[record.id] = nil
    end
    for id = attempt.next_id, state.next_id do state.claimed_ids[id] = state.by_id[id] and true end
    state.next_id = attempt.next_id
  end,
}

local function enter_table(record)
  changes.admit(record)
  state.by_id[record.id], state.entities[#state.entities + 1], state.count = record, record, state.count + 1
end

--- With a `remote_id`, it is a joiner's copy of the server's entity of that id.
function lifecycle.create_as(remote_id, owner, ...)
  validators.not_drawing("CreateEntity")
  if state.count >= guard.limits.entities then
    fault.raise("There may be %d entities, and no more. Remove those that are done with, or raise --max-entities.",
      guard.limits.entities)
  end
  local given = validators.is_plain((...)) and ... or nil
  if nesting >= DEEPEST_NESTING then
    fault.raise("Making a %s makes another, %d deep. Look for an initialize that creates its own class.",
      owner.name, nesting)
  end
  local attempt <close> = setmetatable({
    order = state.created + 1, next_id = state.next_id, nesting = nesting, done = false,
  }, ATTEMPT)
  nesting = nesting + 1

  local entity = owner:allocate()
  local id = remote_id or given and given.id ~= nil and claim_id(given.id) or next_id()
  local record = records.new(records.ENTITY, entity, {
    id = id, angle = 0.0, x = 0.0, y = 0.0, vx = 0.0, vy = 0.0, spin = 0.0, remote = remote_id and true,
    -- Room for what most entities get, since a table that grows is built anew.
    object = nil, class = nil, order = nil, given = nil, spawned = nil, shapes = nil, own_shape = nil, _slot = nil,
    _row = nil,
  })
  enter_table(record)

  lifecycle.fit(record, owner, "equip")
  props.construct(record, ...)
  attempt.done = true
  return record.object
end

--- `prepare()` runs when the entity is in its world, before its OnSpawn.
function lifecycle.spawn(record, prepare)
  if record._respawning then
    record._respawning = nil
    if prepare then prepare() end
    return hooks.tell(record, "OnSpawn")
  end
  if record.spawned then
    fault.raise("%s: %s is in its world already. Call Spawn once; to move it, use SetPos.",
      validators.call_name(record.object, "Spawn"), records.title(record))
  end
  record.spawned = true
  -- For the error about a heap of bodies. Asking for the place costs too much to do it for each.
  if record.id % 16 == 0 then record._spawned_at = { fault.caller() } end
  changes.enter(record)
  hooks.enlist(record)
  if prepare then prepare() end
  hooks.tell(record, "OnSpawn")
end

--- Puts a record that was made elsewhere, or earlier, in the table and its world.
function lifecycle.reinstate(record)
  enter_table(record)
  if record.spawned then changes.enter(record) end
end

local ENTITY = records.ENTITY
ENTITY.remove, ENTITY.before_edit = lifecycle.remove, motion.changing

function ENTITY.admit(record)
  local asked = record.given and record.given.id
  record._row = nil
  if record.removed_at then return end
  if asked and not state.by_id[asked] then
    state.claimed_ids[asked] = asked >= state.next_id or nil
  else
    record.id = next_id()
  end
  lifecycle.reinstate(record)
end

function ENTITY.after_edit(record)
  record.components = record.components and record.components[1] and record.components or nil
  changes.reshaped(record)
  hooks.enlist(record)
  pausing.review(record)
end

return lifecycle
