-- Settings. One declaration makes the setter, the getter, the prop, the default and, if asked, the readable field.
local changes = require "entities.changes"
local class = require "scripting.class"
local fault = require "core.fault"
local motion = require "entities.motion"
local ordered = require "core.ordered"
local records = require "entities.records"
local sources = require "core.sources"
local spelling = require "core.spelling"
local state = require "core.state"
local tables = require "core.tables"
local validators = require "scripting.validators"

local property = {}

---@class PropertySpec
---@field check table       one of validators.lua
---@field doc string
---@field name string?     after Set and Get, where the key in PascalCase is not it
---@field default any      what the getter gives until it is set
---@field fix string?      added to the error for a bad value
---@field changed fun(record: table)?  called when the value is another
---@field set fun(record: table, ...)?  stores the parsed value, in place of record[key]; nil unsets it
---@field keys string?     those of the record that `set` stores it in, where that is not its own
---@field motion string[]?  which of motion.lua's keys it is, for a setter that a crowd can afford
---@field resolve (fun(record: table, value: any): any)?  what a value such as a path stands for; it may raise
---@field get (fun(record: table): ...)?
---@field field (boolean|fun(record: table): any)?  self[key] reads it
---@field is_prop boolean?  false leaves its key to scripts, as a plain field in props, defaults and queries

local count = 0

local by_object, writable = state.records, records.writable

local function pascal_case(key)
  return (("_" .. key):gsub("_(%l)", string.upper))
end

local function store(key, changed)
  return function(record, value)
    if rawget(record, key) == value then return end
    record[key] = value
    if changed then changed(record) else changes.note(record) end
  end
end

-- An optional setting is stored as false while it is none.
local function fetch(key, check)
  if check == validators.flag then return function(record) return record[key] == true end end
  return function(record) return record[key] or nil end
end

local function setter_for(family, spec)
  local name, parse, set = spec.setter, spec.check.parse, spec.set
  return function(self, ...)
    local record = by_object[self]
    if not record or record.removed_at or state.drawing or record.family ~= family then
      if not writable(family, self, name) then return self end
    end
    local a, b, c, d = parse(...)
    if a == nil then validators.reject(validators.call_name(self, name), spec.check, spec.fix, ...) end
    set(record, a, b, c, d)
    return self
  end
end

--- Makes a spec that of a setting of two numbers, kept as key_x and key_y, each `default` until it is set.
function property.pair(key, default, spec)
  local key_x, key_y = key .. "_x", key .. "_y"
  spec.check, spec.keys, spec.is_pair = spec.check or validators.vector, key_x .. " " .. key_y, true
  function spec.get(record) return record[key_x] or default, record[key_y] or default end
  function spec.set(record, x, y)
    record[key_x], record[key_y] = x, y
    if spec.changed then spec.changed(record) end
  end
  return spec
end

local function none() end

--- Assigning `key` makes a plain field, which is a mistake unless some script reads that field.
function property.warn_of_assigning(owner, key, setter)
  local was_assigned = false
  class.accessor(owner, key, none, function(object, value)
    if not was_assigned and not sources.reads(key) then
      fault.warn("assigned " .. key, "assigning %s makes a plain field, and changes nothing else. Use %s.", key, setter)
    end
    was_assigned = true
    rawset(object, key, value)
  end)
end

--- Gives a function that declares the settings of a class whose records are of `family`.
--- A getter that the class has already is kept.
---@return fun(key: string, spec: PropertySpec)
function property.of(owner, family)
  return function(key, spec)
    local name = spec.name or pascal_case(key)
    count = count + 1
    spec.key, spec.rank = key, count
    spec.setter, spec.getter = "Set" .. name, (spec.check == validators.flag and "Is" or "Get") .. name
    spec.set = spec.set or store(key, spec.changed)
    spec.get = spec.get or fetch(key, spec.check)
    class.parts[owner].settings[key] = spec
    records.declare(family, { kept = spec.keys or key })
    if spec.default ~= nil then family.__index[key] = spec.default end

    local setter, get = setter_for(family, spec), spec.get
    owner[spec.setter] = spec.motion and motion.setter(setter, table.unpack(spec.motion)) or setter
    if not class.parts[owner].members[spec.getter] then
      owner[spec.getter] = function(self) return get(records.of(family, self, spec.getter)) end
    end
    if spec.field then
      local read = spec.field == true and get or spec.field
      class.accessor(owner, key, function(self) return by_object[self] and read(by_object[self]) end, setter)
    elseif family == records.ENTITY and spec.is_prop ~= false then
      property.warn_of_assigning(owner, key, spec.setter)
    end
  end
end

local every, all, cache_version = {}, {}, nil

local function is_prop(_, spec)
  return spec.is_prop ~= false
end

--- The specs of a class's settings that a key names, inherited ones too, by that key.
function property.all(owner)
  if cache_version ~= class.version then every, all, cache_version = {}, {}, class.version end
  if not all[owner] then
    every[owner] = class.flat(owner, "settings")
    all[owner] = tables.filter(every[owner], is_prop)
  end
  return all[owner]
end

--- The same, with those that have only a setter and a getter.
function property.with_setters(owner)
  property.all(owner)
  return every[owner]
end

--- Sorts specs into the order of their declaration, which is the order to set them in. For so few, an insertion sort
--- is several times quicker than table.sort.
function property.sort(specs)
  for index = 2, #specs do
    local spec, at = specs[index], index - 1
    while at > 0 and specs[at].rank > spec.rank do at, specs[at + 1] = at - 1, specs[at] end
    specs[at + 1] = spec
  end
  return specs
end

--- Specs by key as a list, in that order.
function property.listed(specs)
  return property.sort(tables.map(ordered.keys(specs), function(key) return specs[key] end))
end

local function key_list(specs)
  return table.concat(ordered.keys(specs), ", ")
end

--- Sets up a new record from a script's table of named keys, each of which must be a setting of `owner`.
function property.configure(owner, record, options, call)
  local specs, chosen = property.all(owner), {}
  if type(options) ~= "table" then
    fault.raise("%s needs a table of named keys (%s), got %s.", call, key_list(specs), fault.show(options))
  end
  for key in next, options do
    chosen[#chosen + 1] = specs[key] or fault.raise("%s has no key %s.%s Its keys are named: %s.", call,
      fault.show(key), spelling.suggest(key, specs), key_list(specs))
  end
  for _, spec in ipairs(property.sort(chosen)) do
    spec.set(record, validators.need(("%s's %s"):format(call, spec.key), spec.check, options[spec.key]))
  end
end

return property
