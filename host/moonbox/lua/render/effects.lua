-- What ParticleComponent and TrailComponent share: they are only pictures, so joiners get their settings.
local changes = require "entities.changes"
local class = require "scripting.class"
local components = require "entities.components"
local deep = require "scripting.deep"
local environment = require "scripting.environment"
local property = require "entities.property"
local validators = require "scripting.validators"

local effects = {}

local NAMES = { "ParticleComponent", "TrailComponent" }

--- The built-in class of a component that is an effect; nil for any other.
function effects.class_of(component)
  for _, name in ipairs(NAMES) do
    if class.descends(component.class, environment.built_in[name]) then return environment.built_in[name] end
  end
end

local function changed(effect)
  effect._is_look_known = nil
  if effect.owner then changes.note(effect.owner) end
end

--- The behaviour of a class whose components at work are in a roster.
function effects.behaviour(active, is_sound)
  return {
    is_sound = is_sound,
    link = function(effect)
      active:set(effect, true)
      changed(effect)
    end,
    unlink = function(effect)
      active:set(effect, false)
      changed(effect)
    end,
  }
end

--- Gives a function that reads a setting. It reads raw, since the family's defaults are those of other components.
function effects.reader(defaults)
  return function(effect, key) return rawget(effect, key) or defaults[key] end
end

--- As property.of. A setting whose check gives several numbers keeps them as a list.
function effects.settings_of(owner, defaults)
  local declare, read = property.of(owner, components.COMPONENT), effects.reader(defaults)
  return function(key, check, doc, resolve)
    local has_parts = type(check.type) == "table" and check.type.parts
    local function value_of(effect) return deep.copy(read(effect, key)) end
    declare(key, {
      check = check, doc = doc, resolve = resolve, field = value_of,
      get = has_parts and function(effect) return table.unpack(value_of(effect)) end or value_of,
      set = function(effect, value, ...)
        value = value and (has_parts and { value, ... } or resolve and resolve(effect, value) or value)
        effect[key] = value or nil
        changed(effect)
      end,
    })
  end
end

--- As validators.color, but it always gives an alpha.
effects.COLOR = {
  needs = validators.color.needs, type = validators.color.type,
  parse = function(...)
    local r, g, b, a = validators.color.parse(...)
    return r, g, b, a or 255
  end,
}

return effects
