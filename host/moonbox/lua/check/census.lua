-- What classes take, and what a running project's classes and entities were given.
local class = require "scripting.class"
local classes = require "scripting.classes"
local defaults = require "entities.defaults"
local environment = require "scripting.environment"
local errors = require "scripting.errors"
local ordered = require "core.ordered"
local property = require "entities.property"
local props = require "entities.props"
local sources = require "core.sources"
local tables = require "core.tables"

local census = {}

local NONE = {}
local defaults_of = props.defaults_if_any

local function names_in(subject)
  return tables.map(ordered.keys(subject), function(key) return type(key) == "string" and key end)
end

local function has_hooks(owner)
  return class.descends(owner, environment.built_in.Entity) or class.descends(owner, environment.built_in.Component)
end

local function describe(owner, fields)
  return {
    name = owner.name, has_hooks = has_hooks(owner), settings = names_in(property.all(owner)),
    fields = names_in(fields),
  }
end

--- The built-in classes, and the names of all else that scripts are given.
function census.built_in()
  local described = tables.map(names_in(environment.moonbox), function(name)
    local owner = environment.moonbox[name]
    return class.is_class(owner) and describe(owner, defaults_of(owner))
  end)
  return described, names_in(environment.globals)
end

--- The names of the built-in classes' methods, and of all else that may follow a colon.
function census.methods()
  local methods, others = {}, {}
  for _, parts in next, class.parts do
    for name, value in next, parts.members do methods[name] = type(value) == "function" or methods[name] end
    for name in next, parts.statics do others[name] = true end
  end
  for _, library in next, environment.globals do
    for name, value in next, type(library) == "table" and library or NONE do
      others[name] = type(value) == "function" or others[name]
    end
  end
  return names_in(methods), names_in(others)
end

local function note_methods(entry, holder)
  for name, value in next, holder do
    local defined = type(name) == "string" and type(value) == "function" and debug.getinfo(value, "S")
    local file = defined and sources.script(defined.source)
    if file then entry.methods[name] = { file, defined.linedefined } end
  end
end

local function note_keys(entry, given)
  for key, value in next, given do
    if type(key) == "string" and type(value) ~= "function" then entry.keys[key] = true end
  end
end

local function entry_for(owner)
  local parts, parent = class.parts[owner], rawget(owner, "super")
  local entry = { class = describe(owner, parent and defaults_of(parent) or NONE), methods = {}, keys = {} }
  note_methods(entry, parts.members)
  if not (classes.file_of(owner) and entry.class.has_hooks) then return entry end
  local ok, caught = xpcall(props.check_defaults, errors.capture, owner)
  if not ok then errors.log(caught.file and caught or errors.in_file(classes.file_of(owner), caught.message)) end
  note_keys(entry, defaults_of(owner))
  return entry
end

--- For each class: what the `class` takes, the `keys` that it and its instances were given, and where their `methods`
--- are. A default of the wrong type is logged as an error.
function census.take()
  local entries, by_class = {}, {}
  for _, name in ipairs(names_in(classes.by_name)) do
    local entry = entry_for(classes.by_name[name])
    entries[#entries + 1], by_class[classes.by_name[name]] = entry, entry
  end
  for _, record in ipairs(defaults.instances()) do
    if by_class[record.class] then
      note_keys(by_class[record.class], record.given or NONE)
      note_methods(by_class[record.class], record.object)
    end
  end
  return entries
end

return census
