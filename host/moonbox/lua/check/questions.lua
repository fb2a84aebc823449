-- What `moonbox check` asks of an engine.
local census = require "check.census"
local spelling = require "core.spelling"
local syntax = require "check.syntax"
local typos = require "entities.typos"
local unspawned = require "check.unspawned"

local function set_of(list)
  local set = {}
  for _, name in ipairs(list) do set[name] = true end
  return set
end

return {
  syntax = syntax.errors,
  built_in = census.built_in,
  methods = census.methods,
  census = census.take,
  unspawned = unspawned.find,
  hook_meant = typos.hook,
  key_meant = function(key, settings, fields) return typos.key(key, set_of(settings), set_of(fields)) end,
  class_meant = function(word, names) return spelling.nearest(word, set_of(names), #word < 8 and 1 or 2) end,
  suggest = function(word, names) return spelling.suggest(word, set_of(names)) end,
}
