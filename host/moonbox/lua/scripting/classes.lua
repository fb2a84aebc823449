-- The `class` that scripts call, and classes by name.
local class = require "scripting.class"
local environment = require "scripting.environment"
local fault = require "core.fault"
local provenance = require "scripting.provenance"
local spelling = require "core.spelling"
local validators = require "scripting.validators"

local classes = {}

classes.by_name = {} -- the latest class of each name that a script or a built-in file defined

--- The project's script that defined a class; nil for a built-in one.
function classes.file_of(subject)
  return subject and class.parts[subject].engine.file
end

local function check_parent(name, parent)
  if class.is_class(parent) then return end
  local missing = parent == nil and validators.undefined_global()
  if parent == nil and not missing then return end
  if missing and environment.expected[missing] then
    fault.raise("%s and %s each need the other to be defined first. A class cannot be its own ancestor.", name, missing)
  end
  fault.raise("class(%s, Parent) needs a class as the parent, got %s.%s", fault.show(name), fault.show(parent),
    type(parent) == "string" and (" Write it without quotes: %s."):format(parent) or "")
end

--- Makes a class, as MiddleClass does.
---@generic T
---@param name string
---@param parent T
---@return T
---@overload fun(name: string): Object
local function define(name, ...)
  local parent = ...
  if select("#", ...) > 0 then check_parent(name, parent) end
  if parent then return parent:subclass(name) end
  return class.define(name)
end

function class.on_define(subject)
  local file, former = fault.caller(), classes.file_of(classes.by_name[subject.name])
  local are_class_files = provenance.class_files[former] and provenance.class_files[file]
  if former ~= file and are_class_files and provenance.file() == file then
    fault.raise("%s is defined in %s too. Rename one of the classes, or move a spare copy out of entities/.",
      subject.name, former)
  end
  classes.by_name[subject.name], class.parts[subject].engine.file = subject, file
  provenance.note_class(subject)
end

--- The entity class that a script gave, or named.
function classes.of_entities(call, wanted)
  local found = wanted
  if type(wanted) == "string" then
    local global = environment.globals[wanted]
    found = class.is_class(global) and global or classes.by_name[wanted]
    if not found then
      fault.raise("%s knows no class %s.%s", call, fault.show(wanted), spelling.suggest(wanted, classes.by_name))
    end
  end
  if not class.is_class(found) then validators.reject(call, { needs = "a class or its name" }, nil, wanted) end
  if class.descends(found, environment.built_in.Component) then
    fault.raise("%s needs a class of entities, and %s is a component. Write entity:AddComponent(%s{ ... }).", call,
      found.name, found.name)
  elseif not class.descends(found, environment.built_in.Entity) then
    fault.raise('%s needs a class of entities, and %s is not one. Give it a parent: class("%s", Entity).', call,
      found.name, found.name)
  end
  return found
end

environment.offer("class", define)

return classes
