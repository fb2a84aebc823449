-- What `moonbox check` asks of an engine.
local census = require "check.census"
local spelling = require "core.spelling"
local syntax = require "check.syntax"
local tables = require "core.tables"
local typos = require "entities.typos"
local unspawned = require "check.unspawned"

return {
  syntax = syntax.errors,
  built_in = census.built_in,
  methods = census.methods,
  census = census.take,
  unspawned = unspawned.find,
  hook_meant = typos.hook,
  key_meant = function(key, settings, fields) return typos.key(key, tables.set(settings), tables.set(fields)) end,
  class_meant = function(word, names) return spelling.nearest(word, tables.set(names), #word < 8 and 1 or 2) end,
  suggest = function(word, names) return spelling.suggest(word, tables.set(names)) end,
}
