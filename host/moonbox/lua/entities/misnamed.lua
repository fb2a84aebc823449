-- Warns of methods that look meant as hooks, which the engine would otherwise pass over in silence.
local class = require "scripting.class"
local fault = require "core.fault"
local hooks = require "entities.hooks"
local ordered = require "core.ordered"
local sources = require "core.sources"
local spelling = require "core.spelling"
local typos = require "entities.typos"

local misnamed = {}

local FROM_ELSEWHERE = { update = "Think", Update = "Think", Initialize = "initialize", init = "initialize" }

local known = { initialize = true }
for _, name in ipairs(hooks.NAMES) do known[name] = true end

local function place_of(method)
  local defined = debug.getinfo(method, "S")
  return sources.script(defined.source), defined.linedefined
end

local function check(owner, name, method)
  local meant = FROM_ELSEWHERE[name] or spelling.nearest(name, known, #name < 8 and 0 or 2)
  if not meant or not place_of(method) or sources.uses(name) then return end
  if not typos.hook(name, true) then return end
  local _ <close> = fault.blaming(place_of, method)
  fault.warn(owner.name .. ":" .. name, "nothing calls %s:%s. Did you mean %s?", owner.name, name, meant)
end

--- Looks at the classes that have hooks.
function misnamed.check_all(classes_by_name)
  for _, class_name in ipairs(ordered.keys(classes_by_name)) do
    local owner = classes_by_name[class_name]
    local parts = class.parts[owner]
    for _, name in ipairs(parts.engine.file and parts.lookup.Think and ordered.keys(parts.members) or {}) do
      local method = parts.members[name]
      if type(name) == "string" and type(method) == "function" and not known[name] then check(owner, name, method) end
    end
  end
end

return misnamed
