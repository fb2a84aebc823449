-- The world as it is now, to be put back later in the same tables and variables, so that handles stay good.
local class = require "scripting.class"
local environment = require "scripting.environment"
local ledger = require "state.ledger"
local records = require "entities.records"
local sources = require "core.sources"
local state = require "core.state"
local world = require "state.facts"

local snapshot = {}

local next, type, getmetatable = next, type, debug.getmetatable
local by_object, parts = state.records, class.parts

local is_cache = setmetatable({}, { -- by a record's key
  __index = function(known, key)
    known[key] = records.is_cache(key)
    return known[key]
  end,
})

local function walk(roots)
  local tables, keys, cells, parents = ledger.new(), {}, {}, {}
  local seen, pending, waiting = { [environment.globals] = true }, {}, 0

  local function visit(value)
    local kind = type(value)
    if (kind == "table" or kind == "function") and not seen[value] then
      waiting = waiting + 1
      seen[value], pending[waiting] = true, value
    end
  end

  local function note_table(node, is_record)
    local count, meta = 0, getmetatable(node)
    for key, value in next, node do
      if not (is_record and is_cache[key]) then
        count = count + 1
        keys[count] = key
        local kind = type(value)
        if kind == "table" or kind == "function" then visit(value) end
        if not is_record then visit(key) end
      end
    end
    tables:note(node, keys, count)
    if meta and not is_record then visit(class.of(node) or meta) end
  end

  local function note_class(subject)
    parents[subject] = rawget(subject, "super") or false
    seen[subject.static], seen[subject.subclasses], seen[parts[subject].lookup] = true, true, true
    visit(parents[subject])
    for _, section in ipairs(class.SECTIONS) do visit(parts[subject][section]) end
  end

  local function note_function(closure)
    local defined = debug.getinfo(closure, "Su")
    if sources.is_engine(defined) then return end
    for index = 1, defined.nups do
      local _, value = debug.getupvalue(closure, index)
      cells[#cells + 1] = { closure, index, value }
      visit(value)
    end
  end

  for subject in next, parts do seen[parts[subject].lookup] = true end
  visit(roots)
  while waiting > 0 do
    local node = pending[waiting]
    waiting = waiting - 1
    local record = by_object[node]
    if type(node) == "function" then
      note_function(node)
    elseif parts[node] then
      note_class(node)
    elseif not (record and record.family.is_numbered) then
      visit(record)
      note_table(node, not record and by_object[rawget(node, "object")] == node)
    end
  end
  return { tables = tables:close(), cells = cells, parents = parents }
end

function snapshot.take()
  local facts, globals = world.facts(), environment.of_the_world()
  local taken = walk { facts, globals, environment.moonbox }
  taken.facts, taken.globals = facts, globals
  return taken
end

--- A coroutine cannot be wound back, and goes on from where it is.
function snapshot.restore(taken)
  world.clear()
  taken.tables:restore()
  for _, cell in ipairs(taken.cells) do debug.setupvalue(cell[1], cell[2], cell[3]) end
  for subject, parent in next, taken.parents do class.set_parent(subject, parent or nil) end
  environment.replace_world(taken.globals)
  world.install(taken.facts)
  world.build(taken.facts)
end

return snapshot
