-- Applies a class's defaults and a call's props to an entity or a component.
local class = require "scripting.class"
local deep = require "scripting.deep"
local fault = require "core.fault"
local lexer = require "core.lexer"
local ordered = require "core.ordered"
local property = require "entities.property"
local sources = require "core.sources"
local spelling = require "core.spelling"
local tables = require "core.tables"
local typos = require "entities.typos"
local validators = require "scripting.validators"

local props = {}

local NONE = {}
---@class Entity.Props
---@field x? number       of its centre
---@field y? number       of its centre
---@field id? integer     the id to give it, which no entity has had
---@field slots? integer  the most components that it can hold

local RESERVED = { x = true, y = true, id = true, slots = true } -- keys that are an entity's, and name no setter

-- Nil if the class has none.
local function merged_defaults(owner)
  local lineage, merged = class.ancestry[owner], nil
  for index = #lineage, 1, -1 do
    local parts = lineage[index]
    local own = parts.members.defaults or parts.statics.defaults
    if own and type(own) ~= "table" then
      fault.raise("%s.defaults needs to be a table, such as { mass = 2 }, got %s.", parts.lookup.class.name,
        fault.show(own))
    end
    if own then merged = tables.copy(own, merged) end
  end
  return merged
end

--- A class's defaults, merged down its chain into a new table.
function props.defaults(owner)
  return merged_defaults(owner) or {}
end

--- The same, but empty where `defaults` is no table.
function props.defaults_if_any(owner)
  local ok, merged = pcall(props.defaults, owner)
  return ok and merged or {}
end

local current_key -- the one that is being applied
local vetted = setmetatable({}, { __mode = "k" }) -- keys, by a class's specs

-- Any key may be a field, so a likely typo is a warning, and only if no script uses a field of that name.
local function vet(owner, specs, key)
  tables.within(vetted, specs)[key] = true
  if type(key) ~= "string" or #key < 3 then return end
  local nearest = spelling.nearest(key, specs, #key < 8 and 1 or 2) or ({ position = "pos", rotation = "angle" })[key]
  nearest = nearest and not sources.uses(key) and typos.key(key, specs, NONE)
  if nearest then
    fault.warn(owner.name .. "." .. key, "%s has no setting %s, so it becomes a plain field. Did you mean %s?",
      owner.name, key, nearest)
  end
end

local function place(entity, x, y)
  local call = validators.call_name(entity, "SetPos")
  local old_x, old_y = entity:GetPos()
  entity:SetPos(x == nil and old_x or validators.need(call .. "'s x", validators.number, x),
    y == nil and old_y or (validators.need(call .. "'s y", validators.number, y)))
end

--- Sets the plain fields among `values`, then calls the setters that the other keys name.
function props.apply(record, values)
  local entity, specs = record.object, property.all(record.class)
  local chosen, seen = {}, vetted[specs] or NONE
  for key, value in next, values do
    local spec = specs[key]
    if spec then
      chosen[#chosen + 1] = spec
    elseif not (record.id and RESERVED[key]) then
      if not seen[key] then
        current_key = key
        vet(record.class, specs, key)
      end
      rawset(entity, key, value)
    end
  end
  for index = 1, #property.sort(chosen) do
    local spec = chosen[index]
    current_key = spec.key
    entity[spec.setter](entity, values[spec.key])
  end
  current_key = nil
  if not record.id then return end
  if values.x ~= nil or values.y ~= nil then place(entity, values.x, values.y) end
  if values.slots == nil then return end
  record.slots = validators.need(record.class.name .. "'s slots", validators.count, values.slots)
end

-- The line on which a text gives a class's defaults the current key, or else the one on which they begin.
local function line_of_default(text, class_name)
  local start, is_named, key
  for _, token in ipairs((lexer.tokens(text))) do
    local is_own = token.path and token.path[1] == class_name
    if token.text == "defaults" and (not start or is_own and not is_named) then
      start, is_named, key = token.line, is_own, nil
    elseif start and token.text == current_key and token.after.text == "=" then
      key = key or token.line
    end
  end
  return key or start
end

-- The line of the class file that gives the default which is being applied.
local function place_of_default(subject)
  for owner in class.lineage(subject) do
    local parts = class.parts[owner]
    local own, file = parts.members.defaults or parts.statics.defaults, parts.engine.file
    if type(own) == "table" and own[current_key] ~= nil then
      local line = line_of_default(file and sources.texts[file] or "", owner.name)
      return line and file, line
    end
  end
end

--- Applies the defaults that `given`, the entity's props, does not replace.
local function apply_defaults(record, given)
  local defaults = merged_defaults(record.class)
  if not defaults then return end
  for key, value in next, defaults do
    if given and given[key] ~= nil then defaults[key] = nil else defaults[key] = deep.copy(value) end
  end
  local _ <close> = fault.blaming(place_of_default, record.class)
  props.apply(record, defaults)
end

--- Raises what making an instance would raise about a class's defaults, as far as that can be known without one.
function props.check_defaults(owner)
  local specs, defaults = property.all(owner), props.defaults(owner)
  local _ <close> = fault.blaming(place_of_default, owner)
  for _, key in ipairs(ordered.keys(defaults)) do
    local spec, value = specs[key], defaults[key]
    current_key = key
    if spec and not sources.script(debug.getinfo(owner[spec.setter], "S").source) then
      local call = owner.name .. ":" .. spec.setter
      if spec.check.parse(value) == nil then validators.reject(call, spec.check, spec.fix, value) end
      if spec.resolve then spec.resolve({ class = owner }, value) end
    elseif specs.pos and (key == "x" or key == "y" or key == "slots") then
      validators.need(("%s's %s"):format(owner.name, key), validators[key == "slots" and "count" or "number"], value)
    elseif not spec then
      vet(owner, specs, key)
    end
  end
end

--- Gives a new entity or component its defaults and props, runs its `initialize`, and lets the props win.
function props.construct(record, ...)
  local given, object = validators.is_plain((...)) and ... or nil, record.object
  if given then record.given = tables.copy(given) end -- a script may fill one table for many entities
  if select("#", ...) > (given and 1 or 0) then record.arguments = table.pack(select(given and 2 or 1, ...)) end
  apply_defaults(record, given)
  if given then props.apply(record, given) end
  if object.initialize ~= class.no_initialize then
    object:initialize(...)
    if given then props.apply(record, given) end
  elseif given and given[1] ~= nil or record.arguments then
    fault.warn(record.class.name .. " arguments", "%s has no initialize to take unnamed arguments. Name them: %s.",
      record.class.name, record.id and "{ pos = { 100, 200 } }" or "{ key = value }")
  end
end

--- The arguments that a record was made with.
function props.arguments(record)
  local others = record.arguments or { n = 0 }
  if record.given then return record.given, table.unpack(others, 1, others.n) end
  return table.unpack(others, 1, others.n)
end

return props
