-- What `moonbox check` asks of an engine.
local census = require "checking.census"
local slips = require "checking.slips"
local spelling = require "spelling"
local strays = require "checking.strays"
local syntax = require "checking.syntax"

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
  strays = strays.find,
  hook_meant = slips.hook,
  key_meant = function(key, settings, fields) return slips.key(key, set_of(settings), set_of(fields)) end,
  class_meant = function(word, names) return spelling.nearest(word, set_of(names), #word < 8 and 1 or 2) end,
  suggest = function(word, names) return spelling.suggest(word, set_of(names)) end,
}
