-- What someone probably meant by a name that a query's expression cannot find.
local columns = require "query.columns"
local environment = require "scripting.environment"
local lexer = require "core.lexer"
local spelling = require "core.spelling"
local tables = require "core.tables"

local expression_names = {}

local globals = environment.globals

--- " Did you mean X?", or nothing. X is one of `math`'s, or else a key of `known`.
function expression_names.suggest(name, known)
  if math[name] then return (" Did you mean math.%s?"):format(name) end
  return spelling.suggest(name, known)
end

--- The set of the columns, the living entities' fields and settings, and the globals that are not functions.
function expression_names.all()
  return tables.copy(columns.names(), tables.filter(globals, function(_, value) return type(value) ~= "function" end))
end

--- The table that a path such as "math" or "Game.rules" leads to from the globals, or nil.
function expression_names.global_table(path)
  local holder = globals
  for key in path:gmatch("[^.]+") do holder = type(holder) == "table" and rawget(holder, key) end
  return holder ~= globals and type(holder) == "table" and holder or nil
end

--- If Lua's message is about a call in `code` of a function that a global table lacks, says so; else nil.
function expression_names.missing_function(message, code)
  local key = message:match("attempt to call a nil value %(%l+ '([%w_]+)'%)")
  if not key then return nil end
  for path, mark in lexer.holders(code, key) do
    local library = expression_names.global_table(path)
    if library then return ("%s%s%s is not defined.%s"):format(path, mark, key, spelling.suggest(key, library)) end
  end
end

return expression_names
