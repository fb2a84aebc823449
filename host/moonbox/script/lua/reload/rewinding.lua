-- Puts an engine back as it was before it ran any of a project's files, in a tenth of the time that starting one takes.
local rewinding = {}

local next, rawequal, type = next, rawequal, type
local get_metatable, get_upvalue, upvalue_id = debug.getmetatable, debug.getupvalue, debug.upvalueid

local function note_table(noted, node, visit)
  local contents, count = {}, 0
  for key, value in next, node do
    contents[key], count = value, count + 1
    visit(key)
    visit(value)
  end
  visit(get_metatable(node))
  table.insert(noted.tables, { node, contents, count, get_metatable(node) })
end

local function note_function(noted, closure, visit)
  for index = 1, debug.getinfo(closure, "u").nups do
    local id, _, value = upvalue_id(closure, index), get_upvalue(closure, index)
    if not noted.owns[id] then
      noted.owns[id] = true
      table.insert(noted.cells, { closure, index, value })
      visit(value)
    end
  end
end

--- Notes every table and variable that `root` leads to. What `to_live` maps to itself is shared with the live engine.
function rewinding.note(root, to_live)
  local noted, waiting = { tables = {}, cells = {}, owns = {} }, {}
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
  for index = 1, #tables do
    local entry = tables[index]
    local node = entry[1]
    if not is_as_noted(node, entry[2], entry[3]) then refill(node, entry[2]) end
    set_metatable(node, entry[4])
  end
  for index = 1, #cells do
    local cell = cells[index]
    set_upvalue(cell[1], cell[2], cell[3])
  end
end

return rewinding
