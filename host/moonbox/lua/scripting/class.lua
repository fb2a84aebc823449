-- Classes that behave as MiddleClass 4's do.
local fault = require "core.fault"
local sources = require "core.sources"
local super = require "scripting.super"
local tables = require "core.tables"

local class = {}

-- What a class is made of, by class:
--   members    what it declares for its instances
--   statics    what it declares for itself
--   accessors  fields of its instances that are worked out: { get, set } by name
--   settings   its properties' specs; see property.lua
--   engine     what else the engine notes about it
--   fields     its accessors and all that it inherits, flat
--   lookup     its members and all that it inherits, flat; the metatable of its instances
local parts = setmetatable({}, { __mode = "k" })
class.parts = parts
class.SECTIONS = { "members", "statics", "accessors", "settings", "engine" }

class.version = 0 -- rises when any class's methods or parent change, which outdates what was worked out from them

--- The parts of a class and then of each ancestor, by class.
local ancestry = tables.memo(function(subject)
  local list = {}
  for ancestor in class.lineage(subject) do list[#list + 1] = parts[ancestor] end
  return list
end, "k")
class.ancestry = ancestry

function class.is_class(value)
  return parts[value] ~= nil
end

function class.descends(child, ancestor)
  while child and child ~= ancestor do child = rawget(child, "super") end
  return child ~= nil
end

--- The class of an instance; nil for anything else.
function class.of(value)
  local lookup = type(value) == "table" and debug.getmetatable(value)
  local owner = lookup and rawget(lookup, "class")
  return parts[owner] and owner or nil
end

--- Iterates over a class and then its ancestors.
function class.lineage(subject)
  return function(_, child)
    if child then return rawget(child, "super") end
    return subject or nil
  end
end

local function inherited(from, section, name)
  while from do
    local value = parts[from][section][name]
    if value ~= nil then return value end
    from = rawget(from, "super")
  end
end

--- One section of a class's parts with all that it inherits, in a new table.
local function flat(from, section)
  local parent = rawget(from, "super")
  return tables.copy(parts[from][section], parent and flat(parent, section))
end
class.flat = flat

local function reader(lookup, accessors, declared)
  if not declared and not next(accessors) then return lookup end
  return function(self, key)
    local value = lookup[key]
    if value ~= nil then return value end
    local accessor = accessors[key]
    if accessor then return accessor.get(self) end
    if not declared then return nil end
    if type(declared) == "function" then return declared(self, key) end
    return declared[key]
  end
end

local function writer(accessors, declared)
  if not next(accessors) then return declared end
  return function(self, key, value)
    local accessor = accessors[key]
    if accessor then
      accessor.set(self, value)
    elseif type(declared) == "table" then
      declared[key] = value
    elseif declared then
      declared(self, key, value)
    elseif key == nil or key ~= key then
      fault.raise("table index is %s", key == nil and "nil" or "NaN")
    else
      rawset(self, key, value)
    end
  end
end

local looked_up -- a set, while `class.note_lookups` lasts

local function noting(subject, read)
  local names, is_table = looked_up, type(read) == "table"
  return function(self, key)
    if type(key) == "string" then names[key], names[subject.name] = true, true end
    if is_table then return read[key] end
    return read(self, key)
  end
end

local function relink_fields(subject)
  class.version = class.version + 1
  local own = parts[subject]
  own.fields = flat(subject, "accessors")
  own.lookup.__index = reader(own.lookup, own.fields, inherited(subject, "members", "__index"))
  if looked_up and not sources.is_built_in(own.engine.file or sources.BUILT_IN) then
    own.lookup.__index = noting(subject, own.lookup.__index)
  end
  own.lookup.__newindex = writer(own.fields, inherited(subject, "members", "__newindex"))
  for child in next, subject.subclasses do relink_fields(child) end
end

local function relink_members(subject, from_parent)
  local lookup = parts[subject].lookup
  tables.refill(lookup, from_parent or flat(subject, "members"))
  tables.copy(parts[subject].members, lookup)
  lookup.class, ancestry[subject] = subject, nil
  for child in next, subject.subclasses do relink_members(child, lookup) end
end

--- Works out a class's lookup table, and its subclasses', from what they declare now.
function class.relink(subject)
  relink_members(subject)
  relink_fields(subject)
end

function class.relink_all()
  for subject in next, parts do
    if not rawget(subject, "super") then class.relink(subject) end
  end
end

local function set_looked_up(names)
  looked_up = names
  for subject, own in next, parts do
    if not sources.is_built_in(own.engine.file or sources.BUILT_IN) then relink_fields(subject) end
  end
end

local NOTING = setmetatable({}, { __close = function() set_looked_up(nil) end })

--- Until the result is closed, adds to a set each name that is looked up in a class or through an instance of a
--- project's class, and the name of that class.
function class.note_lookups(names)
  set_looked_up(names)
  return NOTING
end

local function spread(subject, section, flattened, name)
  parts[subject][flattened][name] = inherited(subject, section, name)
  for child in next, subject.subclasses do spread(child, section, flattened, name) end
end

local function declare(subject, name, value)
  if name == "__gc" then fault.raise("__gc is not available to scripts. For an entity, use OnRemove.") end
  local members = parts[subject].members
  if type(value) == "function" or type(members[name]) == "function" then class.version = class.version + 1 end
  members[name] = super.bind(value, subject)
  if name == "__index" or name == "__newindex" or name == "class" then
    class.relink(subject)
  else
    spread(subject, "members", "lookup", name)
  end
end

--- Gives a class's instances a field that is read by `get(self)` and assigned by `set(self, value)`.
function class.accessor(subject, name, get, set)
  parts[subject].accessors[name] = { get = get, set = set }
  if next(parts[subject].fields) then spread(subject, "accessors", "fields", name) else relink_fields(subject) end
end

local function find_static(subject, name)
  if looked_up and type(name) == "string" then looked_up[name], looked_up[subject.name] = true, true end
  local lineage = ancestry[subject]
  for index = 1, #lineage do
    local own = lineage[index]
    local value = own.statics[name]
    if value == nil then value = own.members[name] end
    if value ~= nil then return value end
  end
end

local CLASS = {
  __index = find_static,
  __newindex = declare,
  __tostring = function(subject) return "class " .. subject.name end,
  __call = function(subject, ...) return subject:new(...) end,
}

local function static_view(subject)
  local statics = parts[subject].statics
  return setmetatable({}, {
    __index = function(_, name) return find_static(subject, name) end,
    __newindex = function(_, name, value) statics[name] = super.bind(value, subject) end,
    __pairs = function() return next, statics, nil end,
  })
end

local function need_class(self, call)
  if not parts[self] then fault.raise("%s needs a class before it. Write Class:%s(...), with a colon.", call, call) end
end
class.need = need_class

--- What every class and its instances have, as in MiddleClass 4.
---@class Object
---@field name string    of a class: what `class` was given
---@field super table?   of a class: its parent
---@field static table   of a class: what is put here belongs to the class, and not to its instances
---@field class table    of an instance: its class

local root_members, root_statics = {}, {}
class.ROOT = { members = root_members, statics = root_statics }

--- Runs on each new instance, with the arguments of `new`. An entity has its defaults and props by then.
---@param self Object
---@param ... any
function root_members.initialize() end

function root_members:__tostring()
  return "instance of " .. tostring(self.class)
end

--- Whether it is of a class, or of one of that class's subclasses.
---@param ancestor table
---@return boolean
function root_members:isInstanceOf(ancestor)
  return parts[ancestor] ~= nil and class.descends(class.of(self), ancestor)
end

--- An instance on which `initialize` has not run. Entities and components need `new`.
---@return self
function root_statics:allocate()
  need_class(self, "allocate")
  return setmetatable({}, parts[self].lookup)
end

--- Makes an instance. Calling the class does the same.
---@param ... any for `initialize`
---@return self
function root_statics:new(...)
  need_class(self, "new")
  local instance = self:allocate()
  instance:initialize(...)
  return instance
end

--- The same as `class(name, self)`.
---@param name string
---@return self
function root_statics:subclass(name)
  need_class(self, "subclass")
  return class.define(name, self)
end

--- Runs when a class has got a subclass. Override it in `static`.
---@param self Object
---@param subclass table
function root_statics.subclassed() end

--- Whether a class descends from another.
---@param ancestor table
---@return boolean
function root_statics:isSubclassOf(ancestor)
  return parts[self] ~= nil and parts[ancestor] ~= nil and class.descends(rawget(self, "super"), ancestor)
end

--- Copies the methods of mixins into a class.
---@param ... table
---@return self
function root_statics:include(...)
  need_class(self, "include")
  for index = 1, select("#", ...) do
    local mixin = select(index, ...)
    if type(mixin) ~= "table" or parts[mixin] then
      fault.raise("%s:include needs a table of methods, got %s.", self.name, fault.show(mixin))
    end
    for name, value in next, mixin do
      if name ~= "included" and name ~= "static" then self[name] = value end
    end
    for name, value in next, mixin.static or {} do self.static[name] = value end
    if type(mixin.included) == "function" then mixin:included(self) end
  end
  return self
end

class.no_initialize = root_members.initialize

--- Hangs a class under a parent, or under none. Call `relink` afterwards.
function class.set_parent(subject, parent)
  local former = rawget(subject, "super")
  if former then former.subclasses[subject] = nil end
  rawset(subject, "super", parent)
  tables.refill(ancestry, {})
  if parent then parent.subclasses[subject] = true end
end

--- A class that nothing is told of.
function class.new(name, parent)
  local own = { members = {}, statics = {}, accessors = {}, settings = {}, engine = {}, lookup = {} }
  local subject = {
    name = name,
    subclasses = setmetatable({}, { __mode = "k" }),
    __declaredMethods = own.members,
    __instanceDict = own.lookup,
  }
  parts[subject] = own
  subject.static = static_view(subject)
  if not parent then
    for key, value in next, root_members do own.members[key] = value end
    for key, value in next, root_statics do own.statics[key] = value end
  end
  class.set_parent(subject, parent)
  class.relink(subject)
  return setmetatable(subject, CLASS)
end

--- Called with each class that is defined.
function class.on_define(_subject) end

function class.define(name, parent)
  if type(name) ~= "string" then
    fault.raise('class needs a name, got %s. Write Crate = class("Crate", Parent).', fault.show(name))
  end
  local subject = class.new(name, parent)
  class.on_define(subject)
  if parent then parent:subclassed(subject) end
  return subject
end

return class
