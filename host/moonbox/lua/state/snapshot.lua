-- What some tables and variables held, to be put back in the same ones, so that every reference to them stays good.
-- It is kept small: tables with the same keys and metatable share one list of them, their layout.
local tables = require "core.tables"

local snapshot = {}
snapshot.__index = snapshot

local PAGE = 4096 -- entries; a full page is copied to a table of just its size
local MOST_SHARED = 40 -- keys
local NO_METATABLE, LAYOUT = {}, {} -- keys in the tree of layouts that no table has

local next, type, set_metatable = next, type, debug.setmetatable

local function new_layout(meta, keys, count)
  return table.move(keys, 1, count, 1, { meta = meta })
end

-- Layouts are found in a tree that branches on the metatable and then on each key. A large table, or one whose keys
-- are neither names nor a list's, has a layout to itself.
local function layout_of(self, meta, keys, count)
  if count > self.most_shared then return new_layout(meta, keys, count) end
  local branch = tables.within(self.layouts, meta or NO_METATABLE)
  for index = 1, count do
    local key = keys[index]
    if type(key) ~= "string" and key ~= index then return new_layout(meta, keys, count) end
    branch = branch[key] or tables.within(branch, key)
  end
  branch[LAYOUT] = branch[LAYOUT] or new_layout(meta, keys, count)
  return branch[LAYOUT]
end

-- A page is a run of entries, each a table, its layout, and its values.
local function turn_page(self)
  local is_small = self.size <= 2 * PAGE -- enough for Lua's stack
  table.insert(self.pages, is_small and { table.unpack(self.open, 1, self.size) } or self.open)
  self.open, self.size = {}, 0
end

--- `fill(snapshot)` adds what it is to hold. If its tables `are_unlike`, no time goes into finding shared layouts.
function snapshot.take(fill, are_unlike)
  local self = { pages = {}, cells = {}, cell_count = 0, open = {}, size = 0, layouts = {}, keys = {} }
  setmetatable(self, snapshot)
  self.most_shared = are_unlike and 0 or MOST_SHARED
  fill(self)
  turn_page(self)
  self.layouts, self.keys = nil, nil
  return self
end

--- `omitted` is a set of keys, which the table will lack once it is restored.
function snapshot:add_table(subject, omitted)
  local open, keys, at, count = self.open, self.keys, self.size + 2, 0
  open[at - 1], open[at] = subject, false
  for key, value in next, subject do
    if not (omitted and omitted[key]) then
      count = count + 1
      keys[count], open[at + count] = key, value
    end
  end
  open[at], self.size = layout_of(self, debug.getmetatable(subject), keys, count), at + count
  if self.size >= PAGE then turn_page(self) end
end

function snapshot:add_upvalue(closure, index, value)
  local cells, at = self.cells, self.cell_count * 3
  cells[at + 1], cells[at + 2], cells[at + 3], self.cell_count = closure, index, value, self.cell_count + 1
end

--- Calls `visit(table, a copy of what it held)` for each table that had a key which `is_wanted`.
function snapshot:each_table(is_wanted, visit)
  local wanted = tables.memo(function(layout) return tables.map(layout, is_wanted)[1] or false end)
  for _, page in ipairs(self.pages) do
    local at = 1
    while page[at] do
      local layout = page[at + 1]
      if wanted[layout] then
        local contents = {}
        for index, key in ipairs(layout) do contents[key] = page[at + 1 + index] end
        visit(page[at], contents)
      end
      at = at + 2 + #layout
    end
  end
end

--- Gives each table and variable what it held, and nothing else. It can be done any number of times.
function snapshot:restore()
  for _, page in ipairs(self.pages) do
    local at = 1
    while page[at] do
      local subject, layout = page[at], page[at + 1]
      set_metatable(subject, nil) -- so that plain assignments, which are quicker than rawset, call nothing
      for key in next, subject do subject[key] = nil end
      for index = 1, #layout do subject[layout[index]] = page[at + 1 + index] end
      set_metatable(subject, layout.meta)
      at = at + 2 + #layout
    end
  end
  local cells = self.cells
  for at = 1, self.cell_count * 3, 3 do debug.setupvalue(cells[at], cells[at + 1], cells[at + 2]) end
end

return snapshot
