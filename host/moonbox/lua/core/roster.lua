-- A set of records that can be walked in creation order, and changed during the walk.
local ordered = require "core.ordered"

local roster = {}
roster.__index = roster

-- `members` has each member's place in `listed`. `shortcuts` has, at twice the place and just before, two values that
-- the member was set with, so that a long walk need touch no record. Where it has false, the walk must ask `members`.
function roster.new()
  return setmetatable({ members = {}, listed = {}, shortcuts = {}, tidy = true }, roster)
end

function roster:set(record, is_member, first, second)
  local members, listed = self.members, self.listed
  local place = members[record]
  if not is_member then
    if not place then return end
    members[record], self.shortcuts[2 * place], self.tidy = nil, false, false
  else
    if not place then
      place = #listed + 1
      if place > 1 and listed[place - 1].order >= record.order then self.tidy, self.unsorted = false, true end
      members[record], listed[place] = place, record
    end
    self.shortcuts[2 * place - 1] = first or false
    self.shortcuts[2 * place] = second or false
  end
  if not self.tidy and #listed > 2 * (self.size or 0) + 64 then self:list() end
end

--- Gives a family of records, or a component's behaviour, the `link` and `unlink` that keep them in this roster.
function roster:track(family)
  function family.link(record) self:set(record, true) end
  function family.unlink(record) self:set(record, false) end
  return family
end

--- The members in order. A walk should note the length first, and skip those that have left `members` since.
function roster:list()
  if self.tidy then return self.listed end
  local members, listed, former = self.members, self.listed, self.shortcuts
  local kept, shortcuts, size = {}, {}, 0
  for place = 1, #listed do
    if members[listed[place]] == place then size, kept[size + 1] = size + 1, listed[place] end
  end
  if self.unsorted then table.sort(kept, ordered.by_creation) end
  for place = 1, size do
    local record = kept[place]
    local from = 2 * members[record]
    shortcuts[2 * place - 1] = former[from - 1]
    members[record], shortcuts[2 * place], former[from] = place, former[from], false
  end
  self.listed, self.shortcuts, self.size, self.tidy, self.unsorted = kept, shortcuts, size, true, false
  return kept
end

--- Iterates over the members in order. One that joins meanwhile waits for the next walk.
function roster:each()
  local listed, members, index = self:list(), self.members, 0
  local last = #listed
  return function()
    repeat index = index + 1 until index > last or members[listed[index]]
    return index <= last and listed[index] or nil
  end
end

return roster
