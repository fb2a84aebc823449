-- All that scripts are offered, as manual.lua's topics. apidoc/api.py adds what the source says of each.
local class = require "scripting.class"
local environment = require "scripting.environment"
local keys = require "gameplay.keys"
local LAYERS = require "init"
local manual = require "console.manual"
local ordered = require "core.ordered"
local property = require "entities.property"
local sources = require "core.sources"
local tables = require "core.tables"
local testing = require "test.runner"

local function of_member(holder_name, name, value)
  if type(value) == "function" then return manual.of_function(holder_name, name, value) end
  return { kind = "value", holder = holder_name, name = name }
end

local function members_of(holder_name, holder)
  return tables.map(ordered.keys(holder), function(name)
    return manual.is_public(name) and of_member(holder_name, name, holder[name])
  end)
end

local function add_statics(topic, statics, inherited)
  for _, static in ipairs(members_of(topic.name, statics)) do
    static.is_static = true
    if statics[static.name] ~= inherited[static.name] then table.insert(topic.members, static) end
  end
end

local function of_class(owner)
  local topic, own = manual.of_class(owner), class.parts[owner]
  add_statics(topic, own.statics, class.ROOT.statics)
  topic.settings = tables.map(property.listed(own.settings), manual.of_setting)
  topic.is_global = environment.moonbox[owner.name] == owner
  return topic
end

local function classes()
  local root = { kind = "class", name = "Object", chain = {}, settings = {}, is_global = false }
  root.members = members_of(root.name, class.ROOT.members)
  add_statics(root, class.ROOT.statics, {})
  local found = { root }
  for owner in next, class.parts do found[#found + 1] = of_class(owner) end
  return found
end

local function offers(by_name)
  local found = {}
  for name, value in ordered.pairs(by_name) do
    if not class.is_class(value) then
      local topic = of_member(nil, name, value)
      topic.members = type(value) == "table" and members_of(name, value) or nil
      found[#found + 1] = topic
    end
  end
  return found
end

local function lacks_any(library, standard)
  for name in next, standard do
    if library[name] == nil then return true end
  end
end

-- The globals that are neither offered nor Lua's own, and the libraries of Lua's that lack a part or have one more.
local function departures()
  local names = { "require", "super" } -- the first is not Lua's, and the second is a global only inside a method
  for name, value in ordered.pairs(environment.globals) do
    local standard = _G[name]
    local differs = type(standard) == "table" and name ~= "_G"
      and (lacks_any(value, standard) or lacks_any(standard, value))
    if differs or standard == nil and environment.moonbox[name] == nil then names[#names + 1] = name end
  end
  return names
end

local function modules()
  local names = {}
  for _, layer in ipairs(LAYERS) do
    local listed = (layer.start or "") .. " " .. (layer.later or "")
    for name in listed:gmatch("%S+") do names[#names + 1] = layer[1] .. "." .. name end
  end
  return names
end

--- The catalogue, and the text of every script by name.
local function take()
  return {
    classes = classes(), offers = offers(environment.moonbox), in_tests = offers(testing.OFFERS),
    departures = departures(), keys = ordered.keys(keys.NAMES), modules = modules(),
  }, sources.texts
end

return { take = take }
