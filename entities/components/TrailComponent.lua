--- Draws the way that its entity has come, as a line that fades.
local components = require "engine.entities.components"
local effects = require "engine.render.effects"
local records = require "engine.entities.records"
local trails = require "engine.render.trails"
local validators = require "engine.scripting.validators"

local LONGEST = 600 -- seconds

---@class TrailComponent: Component
TrailComponent = class("TrailComponent", Component)

local behaviour = effects.behaviour(trails.active, trails.is_sound)

function behaviour.detach(trail)
  trail.path = nil
end

components.behave(TrailComponent, behaviour)

--- Forgets the way so far.
---@return self
function TrailComponent:Clear()
  local trail = records.writable(components.COMPONENT, self, "Clear")
  if trail then trail.path = nil end
  return self
end

local declare = effects.settings_of(TrailComponent, trails.DEFAULTS)

declare("seconds", validators.range(("a number of seconds, above 0 and up to %d"):format(LONGEST), 1e-3, LONGEST),
  "How far back it reaches: 2 unless set.")
declare("color", effects.COLOR, "At the entity: white unless set.")
declare("width", validators.optional(validators.size), "2 unless set. It is never thinner than a pixel.")
declare("offset", validators.vector, "The point that it follows, in the entity's frame.")
