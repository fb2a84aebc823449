-- The names that could go on from a half-typed line. It follows the live values, and calls nothing that acts.
local class = require "scripting.class"
local classes = require "scripting.classes"
local columns = require "query.columns"
local environment = require "scripting.environment"
local lexer = require "core.lexer"
local lookup = require "console.lookup"
local query = require "query.query"
local tables = require "core.tables"

local completion = {}

local MOST = 500
local CLASS_TAKERS = { Query = true, CreateEntity = true, OfType = true, Count = true, Touching = true }
local NARROWS = tables.set "Where Tagged InWorld Near InBox At Touching OrderBy Limit Select"

-- A stand-in for an entity that a call would make.
local function blank(owner)
  return class.is_class(owner) and class.parts[owner].lookup or nil
end

-- What a call would give, where that can be known without making it.
local function result_of(callee, holder, name, given, named)
  local public = environment.moonbox
  if callee == query.start then
    return class.is_class(named) and class.descends(named, public.Entity) and query.start(named) or query.start()
  end
  if callee == public.CreateEntity then return blank(named) end
  if callee == public.Entities.Get or callee == public.Entities.Named then
    local ok, entity = pcall(callee, given)
    return ok and entity or blank(public.Entity)
  end
  if query.is_query(holder) and name == "First" then
    return query.start(holder.owner):First() or blank(holder.owner or public.Entity)
  end
  if NARROWS[name] or name == "Spawn" or name:find("^Set%u") then return holder end
  return blank(callee)
end

-- The value of the chain, such as a.b[1]:C(2), that ends with a token; and for a field, its holder and its name.
local function follow(last, variables)
  if last.kind == "name" and not last.is_field then return variables[last.text], nil, last.text end
  local first = last.is_field and last.before or last.kind == "string" and last or last.mate
  if not first or first.from > last.from then return nil end
  local value, holder, name = follow(first.before, variables)
  if value == nil then return nil end
  if last.is_field then return lookup.member(value, last.text), value, last.text end
  local argument = first == last and last or first.after
  local given = (argument == last or argument.after == last or argument.after.text == ",") and lexer.value(argument)
  if first.text == "[" then return lookup.member(value, given or ""), value, "" end
  return result_of(value, holder, name, given or nil, variables[given or argument.text]), holder, name
end

local function last_token(text)
  local tokens = lexer.tokens(text)
  return tokens[#tokens] or {}
end

local function candidates(kept, before)
  local variables = lookup.variables(kept)
  local last = last_token(before)
  if last.kind == "number" and last.to == #before then return {} end
  local mark = last.lacks and last_token(last.text:sub(2)) or last -- a query's string is an expression too
  if (mark.text == "." or mark.text == ":") and mark.before.kind ~= "edge" then
    local members = lookup.members((follow(mark.before, variables)))
    for name, member in next, members do members[name] = mark.text == "." or type(member) == "function" or nil end
    return members
  end
  if before:find("^:ls%s+$") then return tables.copy(classes.by_name, columns.names()) end
  local callee = last.lacks and #last.text == 1 and (last.before.text == "(" and last.before.before or last.before)
  if callee and CLASS_TAKERS[callee.text] then return classes.by_name end
  if before:find("^:ls%s") or last.lacks then return columns.names() end
  return tables.copy(lexer.KEYWORDS, variables)
end

--- The names that begin as the text ends, in order.
function completion.after(kept, text)
  local start = #text - #text:reverse():match("^[A-Za-z0-9_]*")
  local word, found = text:sub(start + 1), {}
  for name in next, candidates(kept, text:sub(1, start)) do
    local fits = type(name) == "string" and name:sub(1, #word) == word and name:match(lexer.NAME) == name
    if fits and (word ~= "" or name:sub(1, 2) ~= "__") then found[#found + 1] = name end
  end
  table.sort(found)
  return table.move(found, 1, math.min(#found, MOST), 1, {})
end

return completion
