-- Reads and changes the settings of any record, by the specs of property.lua.
local deep = require "scripting.deep"
local ordered = require "core.ordered"
local property = require "entities.property"

local settings = {}

--- A table.pack of what the getter gives.
function settings.read(record, spec)
  return table.pack(record.object[spec.getter](record.object))
end

--- Whether the setter takes what the getter gave. A layout's getter, for one, gives the shapes that it made.
function settings.takes(spec, values)
  return spec.check.parse(table.unpack(values, 1, values.n)) ~= nil
end

--- Calls the setter, unless the getter gives these values already.
function settings.write(record, spec, values)
  if deep.equal(settings.read(record, spec), values) or not settings.takes(spec, values) then return end
  record.object[spec.setter](record.object, table.unpack(values, 1, values.n))
end

--- Gives a function that puts a setting back as it is now. One that is worked out, such as a mass, is so again.
function settings.keep(record, spec)
  local values, was_unset = settings.read(record, spec), rawget(record, spec.key) == nil
  return function()
    if was_unset and rawget(record, spec.key) ~= nil then spec.set(record, nil) end
    settings.write(record, spec, values)
  end
end

--- Gives `to` the settings of `from`, and those of its fields that refer to nothing.
function settings.copy(from, to)
  local specs = property.listed(property.with_setters(from.class))
  for _, spec in ipairs(specs) do
    if rawget(from, spec.key) ~= nil then settings.write(to, spec, settings.read(from, spec)) end
  end
  -- Backwards, so that sizes agree before the masses that follow from them are compared.
  for index = #specs, 1, -1 do settings.write(to, specs[index], settings.read(from, specs[index])) end
  for _, key in ipairs(ordered.keys(from.object)) do
    local value = rawget(from.object, key)
    if type(value) ~= "table" and type(value) ~= "thread" then rawset(to.object, key, value) end
  end
end

return settings
