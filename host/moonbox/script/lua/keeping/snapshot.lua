-- The world as it is now, to be put back later in the same tables and variables, so that handles stay good.
local class = require "class"
local environment = require "environment"
local sources = require "sources"
local state = require "state"
local world = require "keeping.world"

local snapshot = {}

local next, type, getmetatable = next, type, debug.getmetatable
local records, parts = state.records, class.parts

-- `log` is flat, to keep it small: a table, its metatable or false, how many keys it has, then each key and its value.
local function walk(roots)
  local log, size, cells, parents = {}, 0, {}, {}
  local seen, pending, waiting = { [environment.globals] = true }, {}, 0

  local function visit(value)
    local kind = type(value)
    if (kind == "table" or kind == "function") and not seen[value] then
      waiting = waiting + 1
      seen[value], pending[waiting] = true, value
    end
  end

  local function note_table(node, is_record)
    local head, meta = size + 3, getmetatable(node)
    log[size + 1], log[size + 2], size = node, meta or false, head
    log[head] = 0
    for key, value in next, node do
      if not (is_record and key:byte() == 95) then
        log[size + 1], log[size + 2], size = key, value, size + 2
        local kind = type(value)
        if kind == "table" or kind == "function" then visit(value) end
        if not is_record then visit(key) end
      end
    end
    log[head] = (size - head) // 2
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
    local record = records[node]
    if type(node) == "function" then
      note_function(node)
    elseif parts[node] then
      note_class(node)
    elseif not (record and record.family.is_numbered) then
      visit(record)
      note_table(node, not record and records[rawget(node, "object")] == node)
    end
  end
  return { log = log, cells = cells, parents = parents }
end

function snapshot.take()
  local facts, globals = world.facts(), environment.of_the_world()
  local taken = walk { facts, globals, environment.moonbox }
  taken.facts, taken.globals = facts, globals
  return taken
end

local function restore_tables(log)
  local at = 1
  while log[at] do
    local node, count = log[at], log[at + 2]
    for key in next, node do rawset(node, key, nil) end
    for index = at + 3, at + 2 + 2 * count, 2 do rawset(node, log[index], log[index + 1]) end
    debug.setmetatable(node, log[at + 1] or nil)
    at = at + 3 + 2 * count
  end
end

--- A coroutine cannot be wound back, and goes on from where it is.
function snapshot.restore(taken)
  world.clear()
  restore_tables(taken.log)
  for _, cell in ipairs(taken.cells) do debug.setupvalue(cell[1], cell[2], cell[3]) end
  for subject, parent in next, taken.parents do class.set_parent(subject, parent or nil) end
  environment.replace_world(taken.globals)
  world.install(taken.facts)
  world.build(taken.facts)
end

return snapshot
