-- What Sandbox.call and Python's handles of entities ask of the runtime.
local class = require "scripting.class"
local columns = require "query.columns"
local edit = require "query.edit"
local environment = require "scripting.environment"
local fault = require "core.fault"
local import = require "query.import"
local property = require "entities.property"
local scope = require "console.scope"
local spelling = require "core.spelling"
local state = require "core.state"
local tables = require "core.tables"

local calls = {}

local Entities = tables.copy(environment.moonbox.Entities) -- a script may replace its functions

-- The names that could follow a table and a dot.
local function keys_of(subject)
  local owner = class.of(subject)
  return tables.copy(subject, owner and class.flat(owner, "members"))
end

--- Calls the function at a path such as "push" or "Input.Press", or the method at one such as "cart:SetPos".
function calls.call(path, ...)
  local holder, value = nil, environment.globals
  for start, name in path:gmatch("()([^.:]+)") do
    if type(value) ~= "table" then
      fault.raise("Cannot call %s: %s is %s, and not a table.", path, path:sub(1, start - 2), fault.show(value))
    end
    holder, value = value, value[name]
    if value == nil then
      fault.raise("Cannot call %s: %s is not defined.%s", path, path:sub(1, start - 1) .. name,
        spelling.suggest(name, keys_of(holder)))
    end
  end
  if type(value) ~= "function" and not (holder and rawget(debug.getmetatable(value) or {}, "__call")) then
    fault.raise("Cannot call %s: it is %s, and not a function.", fault.show(path), fault.show(value))
  end
  if path:find(":[^.:]+$") then return value(holder, ...) end
  return value(...)
end

--- The entity with an id or a name.
function calls.find(which)
  if type(which) == "number" then
    return Entities.Get(which) or fault.raise("No entity has the id %d.", which)
  end
  local entity, names = Entities.Named(which), {}
  if entity then return entity end
  for _, record in next, state.by_id do names[record.name or false] = true end
  fault.raise("No entity has the name %s.%s", fault.show(which), spelling.suggest(which, names))
end

function calls.is_valid(id, class_name)
  return import.find(id, class_name) ~= nil
end

-- A setting that is no prop, unless the entity has a field of that name.
local function setting_only(entity, key)
  local spec = property.with_setters(state.records[entity].class)[key]
  return spec and spec.is_prop == false and entity[key] == nil and spec
end

--- Gives "method"; or "value" and a column, field or setting, as in a query; or "missing" and a suggestion.
function calls.get(entity, key)
  local record = state.records[entity]
  if columns.read[key] then return "value", (columns.read[key](record)) end
  local spec = setting_only(entity, key)
  if spec then return "value", columns.of_getter(entity, spec) end
  local value = columns.field(record, key)
  if type(value) == "function" then return "method" end
  if value ~= nil or columns.spec(record, key) then return "value", value end
  return "missing", spelling.suggest(key, tables.copy(columns.read, keys_of(entity)))
end

--- As Query:Set does, so a setting goes through its setter.
function calls.set(entity, key, value)
  local record = state.records[entity]
  local spec = setting_only(entity, key) or value == nil and columns.spec(record, key)
  if spec then
    entity[spec.setter](entity, value)
  elseif value ~= nil then
    edit({ record }, { [key] = value })
  else
    entity[key] = nil
  end
end

function calls.check_path(code)
  columns.check_path(code, function(holder) return scope.compile("eval", holder) end)
end

function calls.method(entity, name, ...)
  return entity[name](entity, ...)
end

return calls
