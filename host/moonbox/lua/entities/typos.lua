-- Tells a misspelt hook or setting from a name of the user's own. Stricter than spelling.lua, which only suggests.
local class = require "scripting.class"
local fault = require "core.fault"
local hooks = require "entities.hooks"
local ordered = require "core.ordered"
local sources = require "core.sources"
local spelling = require "core.spelling"
local tables = require "core.tables"

local typos = {}

local SHORT, LONG = 5, 10 -- letters; most typos in a shorter name make another word, and a longer one may have two

-- One typo away from a setting or a common field, and meant as they stand.
local WORDS = tables.set [[ballet billet dumping fiction fraction lawyer paints pints prints rat sale senior shades
  shakes shares spite word]]

local SETTINGS_ELSEWHERE = { position = "pos", rotation = "angle", elasticity = "restitution" }
local WARNED_OF = { update = "Think", Update = "Think", Initialize = "initialize", init = "initialize" } -- in a run
local HOOKS_ELSEWHERE = {
  init = "initialize", update = "Think", onupdate = "Think", onthink = "Think", ondraw = "Draw", onspawned = "OnSpawn",
  onremoved = "OnRemove", onmessage = "HandleMessage", oncollide = "OnCollisionBegin",
  oncollision = "OnCollisionBegin", oncollisionenter = "OnCollisionBegin", oncollisionstart = "OnCollisionBegin",
  oncollisionexit = "OnCollisionEnd",
}

local OF_ANY_CLASS = { initialize = true }
local HOOKS = tables.copy(OF_ANY_CLASS, tables.set(hooks.NAMES))
local OF_ENTITIES = tables.copy(HOOKS, { Spawn = true })

local plain = spelling.plain

local function undoubled(name)
  return (name:gsub("(.)%1", "%1"))
end

local function letters(name)
  local bytes = { name:byte(1, -1) }
  table.sort(bytes)
  return string.char(table.unpack(bytes))
end

local function is_typo(typed, meant)
  if typed == meant then return #typed >= 3 end
  if #typed < 3 or WORDS[typed] or typed:find("%d") or meant:find("%d") then return false end
  if undoubled(typed) == undoubled(meant) or letters(typed) == letters(meant) then return true end
  if typed:byte() ~= meant:byte() or typed:match("^(.*)[sdry]$") == meant then return false end
  if #typed == #meant then return #meant > SHORT and typed:byte(-1) == meant:byte(-1) or #meant >= LONG - 2 end
  return #typed < #meant or #meant >= SHORT
end

local function nearest(name, names, edits)
  local found = not names[name] and spelling.nearest(name, names, edits)
  return found and is_typo(plain(name), plain(found)) and found or nil
end

local function edits_in(name)
  return #plain(name) < LONG and 1 or 2
end

--- The setting, or else the field in a class's defaults, that a key was meant to be; or nil.
function typos.key(key, settings, fields)
  if settings[key] then return nil end
  if settings[SETTINGS_ELSEWHERE[key]] then return SETTINGS_ELSEWHERE[key] end
  return nearest(key, settings, edits_in(key)) or #key >= SHORT and nearest(key, fields, 1) or nil
end

--- The one of `names` that a name was meant to be, or nil.
function typos.name(name, names)
  return nearest(name, names, edits_in(name))
end

--- The hook that a method was meant to be, or nil.
function typos.hook(name, has_hooks)
  local known, elsewhere = has_hooks and OF_ENTITIES or OF_ANY_CLASS, HOOKS_ELSEWHERE[plain(name)]
  return known[elsewhere] and elsewhere or nearest(name, known, edits_in(name))
end

local function place_of(method)
  local defined = debug.getinfo(method, "S")
  return sources.script(defined.source), defined.linedefined
end

local function check(owner, name, method)
  local meant = WARNED_OF[name] or spelling.nearest(name, HOOKS, #name < 8 and 0 or 2)
  if not meant or not place_of(method) or sources.uses(name) then return end
  if not typos.hook(name, true) then return end
  local _ <close> = fault.blaming(place_of, method)
  fault.warn(owner.name .. ":" .. name, "nothing calls %s:%s. Did you mean %s?", owner.name, name, meant)
end

--- Warns of methods that look meant as hooks, which the engine would otherwise pass over in silence.
function typos.warn_of_hooks(classes_by_name)
  for _, class_name in ipairs(ordered.keys(classes_by_name)) do
    local owner = classes_by_name[class_name]
    local parts = class.parts[owner]
    for _, name in ipairs(parts.engine.file and parts.lookup.Think and ordered.keys(parts.members) or {}) do
      local method = parts.members[name]
      if type(name) == "string" and type(method) == "function" and not HOOKS[name] then check(owner, name, method) end
    end
  end
end

return typos
