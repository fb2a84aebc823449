-- Finds what :help is asked about, as topics. apidoc/topics.py reads the comments that stand above one in the source.
local class = require "scripting.class"
local classes = require "scripting.classes"
local display = require "console.display"
local environment = require "scripting.environment"
local fault = require "core.fault"
local hooks = require "entities.hooks"
local lexer = require "core.lexer"
local library = require "scripting.library"
local lookup = require "console.lookup"
local motion = require "entities.motion"
local ordered = require "core.ordered"
local preview = require "console.preview"
local property = require "entities.property"
local query = require "query.query"
local sources = require "core.sources"
local spelling = require "core.spelling"
local tables = require "core.tables"

local manual = {}

local MOST_MEMBERS = 200

local function is_public(name)
  return type(name) == "string" and name:find("^[A-Za-z]") and name:match(lexer.NAME) == name
end

function manual.of_setting(spec)
  return {
    key = spec.key, setter = spec.setter, getter = spec.getter, is_field = spec.field and true or false,
    is_prop = spec.is_prop ~= false,
    needs = spec.check.needs, type = spec.check.type, doc = spec.doc,
    default = spec.default ~= nil and preview.within(8, 60)(spec.default) or nil,
  }
end

local function setting_behind(owner, name)
  for _, spec in next, class.parts[owner].settings do
    if spec.setter == name or spec.getter == name then return manual.of_setting(spec) end
  end
end

-- Whether a function was written in the same module as any of some others.
local function is_beside(callee, ...)
  for _, other in ipairs { ... } do
    if debug.getinfo(other, "S").source == debug.getinfo(callee, "S").source then return true end
  end
  return false
end

local function of_function(holder_name, name, callee, owner)
  local info = debug.getinfo(callee, "S")
  local setting = owner and setting_behind(owner, name)
  return {
    kind = "function", holder = holder_name, name = name, parameters = preview.parameters(callee),
    source = info.source, line = info.linedefined, setting = setting, is_hook = callee == hooks.nothing,
    is_declared = setting and is_beside(callee, property.of, name == setting.setter and motion.setter or nil) or false,
    is_standard = is_beside(callee, next, library.rawset, ordered.pairs),
  }
end

local function declarer(subject, name)
  for owner in class.lineage(subject) do
    if class.parts[owner].members[name] ~= nil or class.parts[owner].statics[name] ~= nil then return owner end
  end
end

local function functions_in(holder_name, holder, owner)
  return tables.map(preview.keys(holder, MOST_MEMBERS), function(name)
    local member = rawget(holder, name)
    local is_listed = is_public(name) and type(member) == "function"
    if is_listed and not (owner and is_beside(member, class.is_class)) then
      return of_function(holder_name, name, member, owner)
    end
  end)
end

local function of_class(owner)
  local own = class.parts[owner]
  return {
    kind = "class", name = owner.name, chain = display.chain(owner), file = classes.file_of(owner),
    members = functions_in(owner.name, own.members, owner),
    defaults = own.members.defaults and preview.within(40, 60)(own.members.defaults),
  }
end

local function of_value(holder, holder_name, name, value)
  if rawequal(holder, query.start) then holder = query.Query end
  if type(value) == "function" then
    local owner = declarer(class.is_class(holder) and holder or class.of(holder), name)
    local topic = of_function(owner and owner.name or holder_name, name, value, owner)
    topic.members = value == query.start and of_class(query.Query).members or nil
    return topic
  end
  if class.is_class(value) or class.of(value) then return of_class(class.of(value) or value) end
  return {
    kind = "value", holder = holder_name, name = name, text = display.in_brief(value),
    members = type(value) == "table" and functions_in(name, value) or nil,
  }
end

-- A bare name that is no variable: the methods, settings and library calls of that name, and every name tried.
local function search(wanted, names)
  local found = {}
  for _, owner in ordered.pairs(classes.by_name) do
    local own = class.parts[owner]
    local name = own.settings[wanted] and own.settings[wanted].setter or wanted
    if type(own.members[name]) == "function" then found[#found + 1] = of_value(owner, nil, name, own.members[name]) end
    for key in next, own.members do names[key] = true end
  end
  for title, offered in ordered.pairs(environment.moonbox) do
    if type(offered) == "table" and not class.is_class(offered) then
      local member = rawget(offered, wanted)
      if member ~= nil then found[#found + 1] = of_value(offered, title, wanted, member) end
      for key in next, offered do names[key] = true end
    end
  end
  return found
end

local function topics(kept, path)
  local names = lookup.variables(kept)
  local holder, holder_name, name, value
  for word in path:gmatch("[^.:]+") do
    if name then
      holder, holder_name, names = value, name, lookup.members(value)
      local owner = class.is_class(holder) and holder or class.of(holder)
      local spec = owner and property.all(owner)[word]
      word = spec and word == path:match("[^.:]+$") and spec.setter or word
      value = lookup.member(holder, word)
    else
      value = names[word]
      if value == nil then value = classes.by_name[word] end
    end
    name = word
    if value == nil then break end
  end
  if value ~= nil then return { of_value(holder, holder_name, name, value) } end
  local found = name == path and search(name, names) or {}
  return found[1] and found or fault.raise("There is no %s.%s", path, spelling.suggest(name, names))
end

--- A list of topics, and the text of every script by name.
function manual.about(kept, path)
  return topics(kept, (path:gsub("%s*%b()", ""))), sources.texts
end

manual.is_public, manual.of_function, manual.of_class = is_public, of_function, of_class

return manual
