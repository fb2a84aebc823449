-- The names by which a save refers to what the engine provides: "print", "math.floor", "Body:SetMass".
local class = require "scripting.class"
local environment = require "scripting.environment"
local heap = require "state.heap"
local library = require "scripting.library"
local ordered = require "core.ordered"
local provenance = require "scripting.provenance"
local string_metatable = require "scripting.string_metatable"

local names = {}

names.by_value, names.values = {}, {}
names.libraries = {} -- { table, contents: as the engine gave it } by name
names.classes = {} -- the engine's and the built-in ones, by name; and true by class

local function add(name, value)
  if type(value) ~= "table" and type(value) ~= "function" or class.is_class(value) then return end
  names.by_value[value], names.values[name] = names.by_value[value] or name, names.values[name] or value
end

local function add_library(name, offered)
  local contents = {}
  names.libraries[name] = { table = offered, contents = contents }
  for _, key in ipairs(ordered.keys(offered)) do
    if not (name == "Sim" and key == "Persist") then
      contents[key] = rawget(offered, key)
      add(name == "_G" and key or name .. "." .. key, contents[key])
    end
  end
end

--- Names the built-in classes' functions, which a reload in a checkout may have replaced.
function names.note_methods()
  for _, name in ipairs(ordered.keys(names.classes)) do
    local parts = type(name) == "string" and class.parts[names.classes[name]]
    for separator, section in ordered.pairs(parts and { [":"] = parts.members, ["."] = parts.statics } or {}) do
      for key, value in ordered.pairs(section) do
        if heap.is_engine(value) then add(name .. separator .. key, value) end
      end
    end
  end
end

--- Call once the built-in classes have loaded, and before any of the project's files.
function names.note()
  for key, value in ordered.pairs(class.ROOT.members) do add("class:" .. key, value) end
  for key, value in ordered.pairs(class.ROOT.statics) do add("class." .. key, value) end
  add_library("_G", environment.globals)
  add("next", library.ordered_next)
  for name, value in ordered.pairs(environment.globals) do
    if name ~= "_G" and type(value) == "table" and not class.is_class(value) then add_library(name, value) end
  end
  add_library("string metatable", string_metatable.own)
  for _, subject in next, provenance.classes do names.classes[subject.name], names.classes[subject] = subject, true end
  names.note_methods()
end

return names
