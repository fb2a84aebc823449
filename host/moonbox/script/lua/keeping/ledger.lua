-- What many tables held, in little memory: tables with the same keys and metatable share one list of them.
local ledger = {}
ledger.__index = ledger

local PAGE = 4096 -- entries; a full page is copied to a table of just its size
local MOST_SHARED = 40 -- keys

local next, type = next, type

--- A page is a run of entries, each a table, its layout, and its values.
function ledger.new()
  return setmetatable({ pages = {}, open = {}, size = 0, layouts = {} }, ledger)
end

-- Layouts are found in a tree that branches on the metatable and then on each key.
local function layout_of(self, meta, keys, count)
  local branch = self.layouts
  for index = 0, count do
    local key = index == 0 and (meta or self) or keys[index]
    if index > 0 and (count > MOST_SHARED or type(key) ~= "string" and key ~= index) then
      branch = {}
      break
    end
    local further = branch[key]
    if not further then
      further = {}
      branch[key] = further
    end
    branch = further
  end
  branch[ledger] = branch[ledger] or table.move(keys, 1, count, 1, { meta = meta })
  return branch[ledger]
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
