-- Particles and trails on joiners. A shared entity's effects cross as settings, and each machine runs them itself.
-- A burst crosses as an event that says all about it, since its entity is often gone by the end of the tick.
local components = require "entities.components"
local effects = require "render.effects"
local environment = require "scripting.environment"
local errors = require "scripting.errors"
local fault = require "core.fault"
local layouts = require "core.layouts"
local messages = require "net.messages"
local ordered = require "core.ordered"
local particles = require "render.particles"
local property = require "entities.property"
local role = require "core.role"
local sprites = require "render.sprites"
local state = require "core.state"
local tables = require "core.tables"
local validators = require "scripting.validators"
local values = require "net.values"

local crossing = {}

local SOURCE = { "id", "x", "y", "angle", "layer", "world" }
local COUNT = validators.whole(1, layouts.MOST_PARTICLES)

--- Nil for a component that is no effect.
function crossing.describe(component)
  local owner = effects.class_of(component)
  if not owner then return nil end
  local described, sprite = { class = owner.name }, rawget(component, "sprite")
  for key in next, property.all(owner) do described[key] = rawget(component, key) end
  described.sprite = sprite and tables.map(sprite, sprites.path)
  return described
end

local function dress(effect, described)
  for key, spec in ordered.pairs(property.all(effects.class_of(effect))) do
    local value = described[key]
    if value == nil then spec.set(effect, nil) else spec.set(effect, validators.need(key, spec.check, value)) end
  end
end

local function make(name)
  local owner = environment.built_in[name]
  if not (owner and effects.class_of { class = owner }) then fault.raise("there is no effect %s.", fault.show(name)) end
  return state.records[components.create(owner)]
end

--- Makes a slot of an entity as the server has it; nil empties one that has an effect.
function crossing.apply(entity, described, index)
  local effect = components.at(entity, index)
  local owner = effect and effects.class_of(effect)
  if not described then return owner and components.put("SetComponent", entity, index, nil) end
  if not (owner and owner.name == described.class) then
    effect = make(described.class)
    components.put("SetComponent", entity, index, effect.object)
  end
  dress(effect, described)
end

function particles.on_burst(emitter, count)
  local entity = emitter.owner
  if role.is_joiner or not entity.shared then return end
  messages.send(messages.BURST, {
    count = count, emitter = crossing.describe(emitter), emitted = emitter.emitted - count, index = emitter.index,
    source = tables.map(SOURCE, function(key) return entity[key] end),
  })
end

local function burst(data)
  local emitter, source = make("ParticleComponent"), {}
  dress(emitter, data.emitter)
  emitter.emitted = validators.need("emitted", validators.number, data.emitted)
  emitter.index = validators.need("index", validators.count, data.index)
  for index, key in ipairs(SOURCE) do source[key] = validators.need(key, validators.number, data.source[index]) end
  particles.burst_from(emitter, source, (validators.need("count", COUNT, data.count)))
end

--- Takes the data of the server's event.
function crossing.burst(parsed)
  local ok, caught = xpcall(burst, errors.capture, values.read(parsed))
  if not ok then fault.warn("burst", "cannot take a burst from the server: %s", errors.report(caught).message) end
end

return crossing
