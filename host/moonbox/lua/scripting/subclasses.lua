-- `class.descends` for code that asks about many entities in every tick.
local class = require "scripting.class"
local tables = require "core.tables"

local subclasses = {}

local known, version

local function memo_for(ancestor)
  return tables.memo(function(subject) return class.descends(subject, ancestor) end)
end

--- A table that tells, for any class, whether it is `ancestor` or descends from it. It is right until a class changes.
function subclasses.of(ancestor)
  if version ~= class.version then known, version = tables.memo(memo_for), class.version end
  return known[ancestor]
end

return subclasses
