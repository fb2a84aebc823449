--- Makes a sensor a fluid, which buoys up and drags on what is in it.
local changes = require "engine.entities.changes"
local colliders = require "engine.physics.colliders"
local components = require "engine.entities.components"
local fault = require "engine.core.fault"
local property = require "engine.entities.property"
local records = require "engine.entities.records"
local validators = require "engine.scripting.validators"

---@class FluidComponent: Component
FluidComponent = class("FluidComponent", Component)

local DEFAULTS = { density = 2, drag = 3 }
FluidComponent.defaults = { density = DEFAULTS.density, drag = DEFAULTS.drag }

records.declare(records.ENTITY, { derived = "_fluid" })

local function changed(fluid)
  if fluid.owner then changes.changed(fluid.owner) end
end

components.behave(FluidComponent, {
  check = function(fluid, entity, replaced)
    colliders.need_body(fluid, entity, replaced)
    if not entity.sensor then
      fault.raise("%s needs a sensor, and %s is solid. Call SetSensor(true) on it first.", fluid.class.name,
        tostring(entity.object))
    elseif entity.shapes[1] and entity.shapes[1].kind == "chain" and not entity.shapes[2] then
      fault.raise("%s needs a shape with an area, and %s is a line. Use a Physics_Polygon.", fluid.class.name,
        tostring(entity.object))
    elseif entity._fluid and entity._fluid ~= replaced then
      fault.raise("%s is a fluid already. Change its %s.", tostring(entity.object), entity._fluid.class.name)
    end
  end,
  link = function(fluid)
    fluid.owner._fluid = fluid
    changed(fluid)
  end,
  unlink = function(fluid)
    fluid.owner._fluid = nil
    changed(fluid)
  end,
})

local declare = property.of(FluidComponent, components.COMPONENT)

local function amount(key, check, doc)
  declare(key, {
    check = check, doc = doc, field = true,
    set = function(fluid, value)
      fluid[key] = value or DEFAULTS[key]
      changed(fluid)
    end,
  })
end

amount("density", validators.positive, "As a body's. What is less dense floats.")
amount("drag", validators.amount, "The share of its speed that a floating body loses in a second.")
declare("flow", property.pair("flow", 0.0, {
  changed = changed, doc = "The current, in pixels a second.",
  field = function(fluid) return { fluid.flow_x or 0.0, fluid.flow_y or 0.0 } end,
}))
