-- Compares and copies values, tables by what they hold. Depth costs no stack, and a table may hold itself.
local class = require "scripting.class"
local ordered = require "core.ordered"
local state = require "core.state"
local validators = require "scripting.validators"

local deep = {}

local NONE = {}

local by_object, is_plain = state.records, validators.is_plain

--- The keys of two tables: the second's in order, and then those that only the first has.
function deep.keys(a, b)
  local keys, others = ordered.keys(b), {}
  for key in next, a do others[key] = rawget(b, key) == nil or nil end
  for _, key in ipairs(next(others) and ordered.keys(others) or NONE) do keys[#keys + 1] = key end
  return keys
end

--- Where two values first differ: the keys that lead there, and what each has there. Nil if they do not.
--- `compare(a, b)` gives whether two values are the same; or two tables, whose contents are to decide.
function deep.difference(a, b, compare)
  local verdict, other = compare(a, b)
  if verdict == true then return nil end
  local path, stack, seen = {}, {}, {}
  while verdict do
    if verdict ~= true and not (seen[a] and seen[a][b]) then
      seen[a] = seen[a] or {}
      seen[a][b], stack[#stack + 1] = true, { a = verdict, b = other, keys = deep.keys(verdict, other), at = 0 }
    end
    while stack[1] and stack[#stack].at == #stack[#stack].keys do path[#stack], stack[#stack] = nil, nil end
    local top = stack[#stack]
    if not top then return nil end
    top.at = top.at + 1
    local key = top.keys[top.at]
    path[#stack], a, b = key, rawget(top.a, key), rawget(top.b, key)
    verdict, other = compare(a, b)
  end
  return path, a, b
end

local function compare_plainly(a, b)
  if rawequal(a, b) or a ~= a and b ~= b then return true end
  return is_plain(a) and is_plain(b) and a, b
end

--- Whether two values are equal, plain tables by what they hold.
function deep.equal(a, b)
  return not deep.difference(a, b, compare_plainly)
end

-- An entity, a sprite, a class or a record is shared by its nature.
local function is_copied(value)
  return type(value) == "table"
    and not (by_object[value] or class.is_class(value) or rawequal(by_object[rawget(value, "object")], value))
end

--- With `keeps(key, item, depth)`, the copy is a tree of the entries that pass, so that must limit the depth.
function deep.copy(value, keeps)
  if not is_copied(value) then return value end
  local from, into, depth = value, {}, 1
  local root, copies, stack = into, { [value] = into }, {}
  while from do
    for key, item in next, from do
      if not keeps or keeps(key, item, depth) then
        if is_copied(item) and (keeps or not copies[item]) then
          copies[item] = {}
          stack[#stack + 1] = { item, copies[item], depth + 1 }
        end
        into[key] = copies[item] or item
      end
    end
    debug.setmetatable(into, debug.getmetatable(from))
    from, into, depth = table.unpack(table.remove(stack) or NONE)
  end
  return root
end

return deep
