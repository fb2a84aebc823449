-- What many tables held, in little memory: tables with the same keys and metatable share one list of them.
local ledger = {}
ledger.__index = ledger

local PAGE = 4096 -- entries; a full page is copied to a table of just its size
local MOST_SHARED = 40 -- keys
local NO_METATABLE, LAYOUT = {}, {} -- keys in the tree of layouts that no table has

local next, type = next, type

--- A page is a run of entries, each a table, its layout, and its values.
function ledger.new()
  return setmetatable({ pages = {}, open = {}, size = 0, layouts = {} }, ledger)
end

local function branch_at(tree, key)
  tree[key] = tree[key] or {}
  return tree[key]
end

local function new_layout(meta, keys, count)
  return table.move(keys, 1, count, 1, { meta = meta })
end

-- Layouts are found in a tree that branches on the metatable and then on each key. A large table, or one whose keys
-- are neither names nor a list's, has a layout to itself.
local function layout_of(self, meta, keys, count)
  if count > MOST_SHARED then return new_layout(meta, keys, count) end
  local branch = branch_at(self.layouts, meta or NO_METATABLE)
  for index = 1, count do
    local key = keys[index]
    if type(key) ~= "string" and key ~= index then return new_layout(meta, keys, count) end
    branch = branch[key] or branch_at(branch, key)
  end
  branch[LAYOUT] = branch[LAYOUT] or new_layout(meta, keys, count)
  return branch[LAYOUT]
end

local function turn_page(self)
  local is_small = self.size <= 2 * PAGE -- enough for Lua's stack
  table.insert(self.pages, is_small and { table.unpack(self.open, 1, self.size) } or self.open)
  self.open, self.size = {}, 0
end

--- Notes the first `count` of a table's keys, which it has values for.
function ledger:note(subject, keys, count)
  local open, at = self.open, self.size + 2
  open[at - 1], open[at] = subject, layout_of(self, debug.getmetatable(subject), keys, count)
  for index = 1, count do open[at + index] = subject[keys[index]] end
  self.size = at + count
  if self.size >= PAGE then turn_page(self) end
end

--- Call after the last note.
function ledger:close()
  turn_page(self)
  self.layouts = nil
  return self
end

--- Gives each table what it held, and nothing else.
function ledger:restore()
  for _, page in ipairs(self.pages) do
    local at = 1
    while page[at] do
      local subject, layout = page[at], page[at + 1]
      for key in next, subject do rawset(subject, key, nil) end
      for index = 1, #layout do rawset(subject, layout[index], page[at + 1 + index]) end
      debug.setmetatable(subject, layout.meta)
      at = at + 2 + #layout
    end
  end
end

return ledger
