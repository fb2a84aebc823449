-- The names that could go on from a half-typed line. It follows the live values, and calls nothing that acts.
local class = require "scripting.class"
local classes = require "scripting.classes"
local columns = require "query.columns"
local environment = require "scripting.environment"
local lookup = require "console.lookup"
local query = require "query.query"

local completion = {}

local MOST = 500
local KEYWORDS = "and break else elseif end false for function local nil not or repeat return then true until while"
local CLASS_TAKERS = { Query = true, CreateEntity = true, OfType = true, Count = true, Touching = true }
local NARROWS = {
  Where = true, Tagged = true, InWorld = true, Near = true, InBox = true, At = true, Touching = true, OrderBy = true,
  Limit = true, Select = true,
}

local function literal(text)
  text = text:match("^[[(]%s*(.-)%s*[])]$") or text
  return tonumber(text) or text:match('^"([^"]*)"$') or text:match("^'([^']*)'$")
end

-- A stand-in for an entity that a call would make.
local function blank(owner)
  return class.is_class(owner) and class.parts[owner].lookup or nil
end

-- What a call would give, where that can be known without making it.
local function result_of(callee, holder, name, arguments, variables)
  local public, given = environment.moonbox, literal(arguments)
  local named = variables[arguments:match("[%a_][%w_]*") or ""]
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

-- The value of a chain such as a.b[1]:C(2).
local function follow(chain, variables)
  local name, at = chain:match("^([%a_][%w_]*)()")
  local holder, value = nil, variables[name or ""]
  while value ~= nil and at <= #chain do
    local key, index = chain:match("^[.:]([%a_][%w_]*)", at), chain:match("^%b[]", at)
    local arguments = chain:match("^%b()", at) or chain:match("^%b{}", at)
    if key or index then
      holder, name, value = value, key or "", lookup.member(value, key or literal(index) or "")
    else
      value = arguments and result_of(value, holder, name, arguments, variables)
    end
    at = at + (key and #key + 1 or #(index or arguments or chain))
  end
  return value
end

-- The chain with which a text ends.
local function last_chain(text)
  local backwards, at = text:reverse(), 1
  while true do
    local piece = backwards:match("^[%w_.:]+", at) or backwards:match("^%b)(", at) or backwards:match("^%b}{", at)
      or backwards:match("^%b][", at)
    if not piece then return (backwards:sub(1, at - 1):match("^(.-)%.%.") or backwards:sub(1, at - 1)):reverse() end
    at = at + #piece
  end
end

local function in_string(text)
  return text:gsub("\\.", ""):gsub('%b""', ""):gsub("%b''", ""):find("[\"']") ~= nil
end

local function add(names, more)
  for name in next, more do names[name] = true end
  return names
end

local function candidates(kept, before)
  local variables = lookup.variables(kept)
  local chain, mark = before:match("^(.*[^.:])([.:])$")
  if chain then
    local members = lookup.members(follow(last_chain(chain:gsub("%s+([.:])", "%1"):gsub("%s+$", "")), variables))
    for name, member in next, members do members[name] = mark == "." or type(member) == "function" or nil end
    return members
  end
  if before:find("^:ls%s+$") then return add(columns.names(), classes.by_name) end
  if CLASS_TAKERS[before:match("(%a+)%s*%(?[\"']$")] then return classes.by_name end
  if before:find("^:ls%s") or in_string(before) then return columns.names() end
  for keyword in KEYWORDS:gmatch("%a+") do variables[keyword] = true end
  return variables
end

--- The names that begin as the text ends, in order.
function completion.after(kept, text)
  local start = #text - #text:reverse():match("^[%w_]*")
  local word, found = text:sub(start + 1), {}
  for name in next, candidates(kept, text:sub(1, start)) do
    local fits = type(name) == "string" and name:sub(1, #word) == word and name:find("^[%a_][%w_]*$")
    if fits and (word ~= "" or name:sub(1, 2) ~= "__") then found[#found + 1] = name end
  end
  table.sort(found)
  return table.move(found, 1, math.min(#found, MOST), 1, {})
end

return completion
