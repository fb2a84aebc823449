-- Finds what a name means at the REPL without running any script, for completion and help.
local class = require "scripting.class"
local environment = require "scripting.environment"
local query = require "query.query"

local lookup = {}

local LONGEST_CHAIN = 20 -- of __index tables

-- The tables in which Lua would look for a key of `value`, nearest first.
local function holders(value)
  if type(value) == "string" then return { environment.globals.string } end
  if rawequal(value, query.start) then value = query.Query end
  local list = {}
  if class.is_class(value) then return { class.flat(value, "statics"), class.parts[value].lookup } end
  if class.of(value) then return { value, debug.getmetatable(value) } end
  while type(value) == "table" and #list < LONGEST_CHAIN do
    list[#list + 1], value = value, rawget(debug.getmetatable(value) or list, "__index")
  end
  return list
end

local function accessors(value)
  return class.of(value) and class.flat(class.of(value), "accessors") or {}
end

function lookup.member(value, key)
  if rawequal(value, environment.moonbox.Worlds) then return value[key] end
  for _, holder in ipairs(holders(value)) do
    if rawget(holder, key) ~= nil then return rawget(holder, key) end
  end
  local accessor = accessors(value)[key]
  return accessor and accessor.get(value)
end

--- All that follows `value.`, by name. A field that is worked out is `true`.
function lookup.members(value)
  local all, list = {}, holders(value)
  for name in next, accessors(value) do all[name] = true end
  for index = #list, 1, -1 do
    for name, member in next, list[index] do
      if type(name) == "string" then all[name] = member end
    end
  end
  return all
end

--- The globals and a scope's locals, by name.
function lookup.variables(kept)
  local all = lookup.members(environment.globals)
  for name, cell in next, kept do all[name] = cell() end
  return all
end

--- What a path of names leads to, up to its `last` name.
function lookup.path(kept, path, last)
  local value = rawget(environment.globals, path[1])
  if kept[path[1]] then value = kept[path[1]]() end
  for at = 2, last do value = lookup.member(value, path[at]) end
  return value
end

return lookup
