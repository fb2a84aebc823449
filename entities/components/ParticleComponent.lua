--- Emits particles, which are only pictures. They stay where they were emitted, and outlive their entity.
local components = require "engine.entities.components"
local deep = require "engine.scripting.deep"
local effects = require "engine.render.effects"
local fault = require "engine.core.fault"
local layouts = require "engine.core.layouts"
local particles = require "engine.render.particles"
local property = require "engine.entities.property"
local records = require "engine.entities.records"
local sprites = require "engine.render.sprites"
local tables = require "engine.core.tables"
local validators = require "engine.scripting.validators"

local COMPONENT = components.COMPONENT
local MOST_STEPS = 64 -- in a list over a particle's life
local LONGEST_LIFE = 60 -- seconds
local COUNT = validators.whole(0, layouts.MOST_PARTICLES)

---@class ParticleComponent: Component
ParticleComponent = class("ParticleComponent", Component)

local behaviour = effects.behaviour(particles.emitters, particles.is_sound)
local unlink = behaviour.unlink

function behaviour.unlink(emitter)
  if emitter.owner.removed_at == records.this_tick() then particles.release(emitter) end
  unlink(emitter)
end

components.behave(ParticleComponent, behaviour)

--- Emits so many at once. It works in `OnRemove` too. On an entity that is not spawned, it waits until that is.
---@param count integer
---@return self
function ParticleComponent:Burst(count)
  records.writable(COMPONENT, self, "Burst")
  local call, emitter = components.call_name(self, "Burst"), records.of(COMPONENT, self, "Burst")
  count = validators.need(call, COUNT, type(count) == "number" and count // 1 or count)
  if not emitter.owner then fault.raise("%s needs a place. Call entity:AddComponent with it first.", call) end
  particles.burst(emitter, count)
  return self
end

local function range(of)
  return {
    needs = of.needs .. ", or { least, most }",
    type = { takes = "number|number[]", parts = "least most?" },
    parse = function(least, most)
      if type(least) == "table" and least[3] == nil then least, most = least[1], least[2] end
      least, most = of.parse(least), of.parse(most == nil and least or most)
      if least and most then return math.min(least, most), math.max(least, most) end
    end,
  }
end

-- `parse` takes one step. A single one is given as a list of one.
local function over_life(needs, takes, gives, parse)
  return {
    needs = ("%s, or a list of up to %d of them"):format(needs, MOST_STEPS),
    type = { takes = takes, gives = gives },
    parse = function(list, ...)
      local single = parse(list, ...)
      if single then return { single } end
      if not validators.is_plain(list) or #list == 0 or #list > MOST_STEPS then return nil end
      local steps = tables.map(list, parse)
      return #steps == #list and steps or nil
    end,
  }
end

local LIFE = range(validators.range(("seconds, above 0 and up to %d"):format(LONGEST_LIFE), 1e-3, LONGEST_LIFE))
local RATE = validators.range(("a number from 0 to %d"):format(layouts.MOST_PARTICLES), 0, layouts.MOST_PARTICLES)
local SIZES = over_life(validators.amount.needs, "number|number[]", "number[]", validators.amount.parse)
local SPRITES = over_life(sprites.VALIDATOR.needs, "Sprite|string|(Sprite|string)[]", "Sprite[]",
  sprites.VALIDATOR.parse)
local COLORS = over_life('a colour such as "#ff8800"', "string|number[]|(string|number[])[]", "number[][]",
  function(r, ...)
    if type(r) == "table" and type(r[1]) ~= "number" then return nil end
    return effects.COLOR.parse(r, ...) and { effects.COLOR.parse(r, ...) }
  end)

local GRAVITY = tables.copy(validators.vector)

function GRAVITY.parse(x, y)
  if type(x) == "number" and y == nil then x, y = 0, x end
  return validators.vector.parse(x, y)
end

local function find_sprites(emitter, list)
  return tables.map(SPRITES.parse(list), function(sprite)
    return type(sprite) == "string" and sprites.load(emitter.class.name .. ":SetSprite", sprite, emitter.class)
      or sprite
  end)
end

local declare = effects.settings_of(ParticleComponent, particles.DEFAULTS)

declare("sprite", validators.optional(SPRITES), "One, or a list to play through a life. A dot without it.",
  find_sprites)
declare("rate", RATE, "Particles a second: 0 unless set.")
declare("life", LIFE, "In seconds, or a range to choose from: 1 unless set.")
declare("speed", range(validators.number), "At birth, or a range to choose from: 100 unless set.")
declare("direction", validators.number, "In radians, turning with the entity: up unless set.")
declare("spread", validators.amount, "The width of the fan round `direction`, in radians: a full turn unless set.")
declare("gravity", GRAVITY, "Their acceleration; one number is its y. They do not feel the world's.")
declare("drag", validators.amount, "In a second, their speed falls by the factor e to this power.")
declare("spin", range(validators.number), "In radians a second, or a range. With it, they start at any angle.")
declare("color", COLORS, "One, or a list to blend through in a life. It tints a sprite.")
declare("size", validators.optional(SIZES), "The longer side, or a list to blend through: the sprite's own, or 6.")
declare("offset", validators.vector, "Where they are born, in the entity's frame.")
declare("area", validators.vector, "The width and height of an upright box round that point, which they are born in.")
declare("layer", validators.optional(validators.number), "Drawn just after this layer: their entity's unless set.")

function particles.is_look(look)
  local specs, copy = property.all(ParticleComponent), { class = ParticleComponent }
  for key, value in next, look do
    if not (specs[key] and specs[key].check.parse(value)) then return false end
    specs[key].set(copy, specs[key].check.parse(value))
  end
  return deep.equal(tables.filter(copy, function(key) return specs[key] end), look)
end
