-- A set of records that can be walked in creation order, and changed during the walk.
local ordered = require "ordered"

local roster = {}
roster.__index = roster

function roster.new()
  return setmetatable({ members = {}, listed = {}, tidy = true }, roster)
end

function roster:set(record, is_member)
  local members, listed = self.members, self.listed
  if not is_member then
    if members[record] then members[record], self.tidy = nil, false end
  elseif not members[record] then
    if listed[1] and listed[#listed].order >= record.order then self.tidy, self.unsorted = false, true end
    members[record], listed[#listed + 1] = true, record
  end
  if not self.tidy and #listed > 2 * (self.size or 0) + 64 then self:list() end
end

--- The members in order. A walk should note the length first, and skip those that have left `members` since.
function roster:list()
  if self.tidy then return self.listed end
  local kept = {}
  if self.unsorted then
    for record in next, self.members do kept[#kept + 1] = record end
    table.sort(kept, ordered.by_creation)
  else
    for _, record in ipairs(self.listed) do kept[#kept + 1] = self.members[record] and record or nil end
  end
  self.listed, self.size, self.tidy, self.unsorted = kept, #kept, true, false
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
