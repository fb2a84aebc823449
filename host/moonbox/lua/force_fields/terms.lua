-- What a program's terms are in this tick, for the entities of each class that have no such field of their own.
local class = require "scripting.class"
local codes = require "force_fields.codes"
local environment = require "scripting.environment"
local packing = require "core.packing"
local property = require "entities.property"

local terms = {}

local globals = environment.globals
local CLOCKS = environment.pristine[environment.pristine[environment.built_in].Sim]

-- Gives whether a name's value is the same for all of a class, and then the value.
local function resolve(group, term)
  local name, parts = term[1], class.parts[group.class]
  local value = parts.lookup[name]
  if value ~= nil then return true, value end
  if parts.fields[name] or group.has_index then return false end
  if not term.is_own then value = rawget(globals, name) end
  return value ~= nil or not property.all(environment.built_in.Body)[name], value
end

local function index(holder, key)
  return holder[key]
end

local function code_of(group, term, texts)
  local is_known, value = resolve(group, term)
  for at = 2, #term do
    if not is_known then break end
    if value == nil then return codes.LACKS, 0 end
    is_known, value = pcall(index, value, term[at])
  end
  local callee = term.callee or CLOCKS[term.clock]
  if not is_known or callee and not rawequal(value, callee) then return codes.UNSURE, 0 end
  if term.callee then return codes.TRUE, 0 end
  if term.clock then value = value() end
  return codes.of(value, texts)
end

--- What `pack` needs to know of a class, for as long as class.version lasts.
function terms.group(owner)
  return { class = owner, has_index = class.flat(owner, "members").__index ~= nil }
end

--- A kind and a number for each term, group by group.
function terms.pack(program, groups)
  local numbers, count = {}, 0
  for _, group in ipairs(groups) do
    for _, term in ipairs(program.terms) do
      numbers[count + 1], numbers[count + 2] = code_of(group, term, program.texts)
      count = count + 2
    end
  end
  return packing.pack(numbers, count)
end

--- From what `pack` gave, the first term that arrays may have left to Lua, as it is written; or nil.
function terms.beyond(program, packed)
  for at = 0, #packed // 16 - 1 do
    local term, kind = program.terms[at % #program.terms + 1], ("d"):unpack(packed, 16 * at + 1)
    if kind == codes.UNSURE or kind == codes.LACKS then return table.concat(term, ".") end
  end
end

return terms
