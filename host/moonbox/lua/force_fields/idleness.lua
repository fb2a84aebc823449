-- Tells why a force that matches bodies has a value for none of them.
local columns = require "query.columns"
local environment = require "scripting.environment"
local expression_names = require "query.expression_names"
local expression_text = require "query.expression_text"
local fault = require "core.fault"
local lexer = require "core.lexer"
local place_of = require "force_fields.place"
local spelling = require "core.spelling"

local idleness = {}

local NO_LOCALS = " An expression cannot see locals: use a field or a global, or write the number in."
local NO_DT = " A force needs no dt: the physics step allows for the time."
local COLUMN = " It is a column, not a field: "

local function for_variable(name)
  if name == "dt" then return NO_DT end
  local names = expression_names.all()
  if names[name] then return (' Give them that field, or wait for it with :Where("%s").'):format(name) end
  return expression_names.suggest(name, names) .. NO_LOCALS
end

local function for_field(key, instead)
  if columns.read[key] then return COLUMN .. instead:format(key) end
  local suggestion = spelling.suggest(key, columns.names())
  return suggestion ~= "" and suggestion or " Give them that field."
end

local function for_path(path)
  local holder, key = path:match("^(.*)%.([%w_]+)$")
  if not holder then return for_variable(path) end
  if holder == "self" then return for_field(key, "write %s, without self.") end
  local suggestion = spelling.suggest(key, expression_names.global_table(holder) or {})
  return suggestion ~= "" and suggestion or (" Give %s that field."):format(holder)
end

-- Lua names the nil that it computes with or indexes, but not one that it compares or passes on.
local function path_at_fault(text, lack, record)
  if not lack then
    local tokens, paths = lexer.tokens(text)
    return paths[1] and #tokens == 2 * #paths[1] - 1 and table.concat(paths[1], ".")
  end
  local scope, name = lack:match("%((%l+) '([%w_]+)'%)")
  if scope == "local" then return name end
  if scope then
    local holder, mark = lexer.holders(text, name)()
    return holder and holder .. mark .. name
  end
  for _, used in ipairs(select(2, expression_text.translate(text))) do
    for holder in lexer.holders(text, used) do
      if holder == "self" and record.object[used] == nil then return "self." .. used end
    end
    if columns.field(record, used) == nil and rawget(environment.globals, used) == nil then return used end
  end
end

local function explain(x, lack, record)
  if type(x) == "string" then
    local path = path_at_fault(x, lack, record)
    if path then return ("%s is nil in %s.%s"):format(path, fault.show(x), for_path(path)) end
    return lack and ("%s meets a nil: %s."):format(fault.show(x), lack)
  end
  local key = lack and lack:match("%(field '([%w_]+)'%)")
  local instead = 'use a getter such as e:GetPos(), or an expression such as "%s * 2".'
  if key then return ("the field %s is nil in its function.%s"):format(key, for_field(key, instead)) end
  return lack and ("its function meets a nil (%s). For the pose, use a getter such as e:GetPos()."):format(lack)
end

--- For a part `x` that had no value for any match, such as `record`. `lack` is Lua's message, if it met a nil.
--- Gives whether it warned: a part that chooses to give nil or false is no typo.
function idleness.warn(force, x, lack, record)
  local reason = explain(x, lack, record)
  if not reason then return false end
  local _ <close> = fault.blaming(place_of, force)
  local file, line = place_of(force)
  local topic = ("idle force %s:%s %s"):format(file, line, reason)
  fault.warn(topic, "AddForce pushes none of its matches, since %s", reason)
  return true
end

return idleness
