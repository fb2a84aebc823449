-- Puts an engine back as it was before it ran any of a project's files, which is far quicker than starting another.
local rewinding = {}

local next, rawequal, type = next, rawequal, type
local get_metatable, get_upvalue, upvalue_id = debug.getmetatable, debug.getupvalue, debug.upvalueid

-- Rows lie end to end, since a table for each would be most of the memory to go through.
local function append(rows, a, b, c, d)
  local at = rows.size
  rows[at + 1], rows[at + 2], rows[at + 3], rows[at + 4], rows.size = a, b, c, d, at + 4
end

local function note_table(noted, node, visit)
  local contents, count = {}, 0
  for key, value in next, node do
    contents[key], count = value, count + 1
    visit(key)
    visit(value)
  end
  visit(get_metatable(node))
  append(noted.tables, node, contents, count, get_metatable(node))
end

local function note_function(noted, closure, visit)
  for index = 1, math.huge do
    local name, value = get_upvalue(closure, index)
    if not name then break end
    local id = upvalue_id(closure, index)
    if not noted.owns[id] then
      noted.owns[id] = true
      append(noted.cells, closure, index, value)
      visit(value)
    end
  end
end

--- Notes every table and variable that `root` leads to. What `to_live` maps to itself is shared with the live engine.
function rewinding.note(root, to_live)
  local noted, waiting = { tables = { size = 0 }, cells = { size = 0 }, owns = {} }, {}
  local function visit(value)
    local kind = type(value)
    if (kind == "table" or kind == "function") and not noted.owns[value] and not rawequal(to_live[value], value) then
      noted.owns[value], waiting[#waiting + 1] = true, value
    end
  end
  visit(root)
  for _, node in ipairs(waiting) do
    (type(node) == "table" and note_table or note_function)(noted, node, visit)
  end
  return noted
end

local function is_as_noted(node, contents, count)
  for key, value in next, node do
    if not rawequal(contents[key], value) then return false end
    count = count - 1
  end
  return count == 0
end

local function refill(node, contents)
  for key in next, node do rawset(node, key, nil) end
  for key, value in next, contents do rawset(node, key, value) end
end

--- Undoes all that has been done to them since.
function rewinding.rewind(noted)
  local tables, cells, set_metatable, set_upvalue = noted.tables, noted.cells, debug.setmetatable, debug.setupvalue
  for at = 1, tables.size, 4 do
    local node, contents = tables[at], tables[at + 1]
    if not is_as_noted(node, contents, tables[at + 2]) then refill(node, contents) end
    set_metatable(node, tables[at + 3])
  end
  for at = 1, cells.size, 4 do set_upvalue(cells[at], cells[at + 1], cells[at + 2]) end
end

return rewinding
