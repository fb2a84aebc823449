-- A spatial index has buckets: sets of tables, each under a number, made when they are first needed. So an edit may add
-- or delete one that play has members in too. Only the edit's own members then come or go, and any count follows them.
local heap = require "state.heap"
local ordered = require "core.ordered"
local tables = require "core.tables"

local buckets = {}

local DEEPEST = 2 -- maps inside the outermost, for three dimensions

-- Nil for anything but a set of tables.
local function size_of(run, set)
  if run:kind(set) ~= "table" then return nil end
  local size = 0
  for key in next, set do
    if type(key) ~= "table" then return nil end
    size = size + 1
  end
  return size
end

--- A bucket is a set, or has one as its only table. Nil for anything else.
local function members_of(run, bucket)
  if run:kind(bucket) ~= "table" then return nil end
  local members
  for key, value in next, bucket do
    if type(key) == "table" then return size_of(run, bucket) and bucket end
    if type(key) ~= "string" or members and type(value) == "table" then return nil end
    members = type(value) == "table" and value or members
  end
  local size = size_of(run, members)
  return size and (size > 0 or run == heap.live) and members or nil
end
buckets.members_of = members_of

local function holds_buckets(run, node, depth)
  if members_of(run, node) then return true end
  if run:kind(node) ~= "table" then return false end
  if next(node) == nil or depth == 0 then return next(node) == nil and run == heap.live end
  for key, inner in next, node do
    if type(key) ~= "number" or not holds_buckets(run, inner, depth - 1) then return false end
  end
  return true
end

local function note_counts(self, run, bucket, live)
  local size, live_size = size_of(run, members_of(run, bucket)), size_of(heap.live, members_of(heap.live, live))
  for key, value in next, bucket do
    local is_count = value == size and rawget(live, key) == live_size and type(key) == "string"
    if is_count and (key:lower():find("count") or key == "n" or key == "size") then self.counts[live] = key end
  end
end

local function add_edit(self, live, changes)
  table.insert(self.found, { node = {}, live = live, kind = "table", changes = changes, keys = ordered.keys(changes) })
end

-- Gives whether play's bucket, or map of them, takes in what the new run's has.
local function join(self, after, live)
  local new, changes = self.compared.new, {}
  local members, live_members = members_of(new, after), members_of(heap.live, live)
  if not holds_buckets(heap.live, live, DEEPEST) or not members ~= not live_members then return false end
  new.to_live[after], new.to_live[members or after] = live, live_members or live
  for key, value in next, members or after do
    changes[key] = (members or not join(self, value, rawget(live, key))) and { after = value } or nil
  end
  if members then note_counts(self, new, after, live) end
  add_edit(self, live_members or live, changes)
  return true
end

-- Gives whether a bucket, or map of them, stays for the sake of play's members.
local function keep(self, before, live)
  local old, changes = self.compared.old, {}
  if not rawequal(old.to_live[before], live) or not holds_buckets(heap.live, live, DEEPEST) then return false end
  local members, live_members = members_of(old, before), members_of(heap.live, live)
  local rest = tables.copy(live_members or live)
  for key, value in next, members or before do
    local live_key = self.compared:live_key(key)
    if live_key and (members or not keep(self, value, rawget(live, key))) then
      changes[key], rest[live_key] = { before = value }, nil
    end
  end
  if next(rest) == nil then return false end
  if members then note_counts(self, old, before, live) end
  add_edit(self, live_members or live, changes)
  self.kept[before] = true
  return true
end

-- Play has emptied a bucket, and the index has let it go. The edit's new members bring it back, without the old.
local function revive(self, before, after)
  local compared = self.compared
  local former, members = members_of(compared.old, before), members_of(compared.new, after)
  local live = compared.new.to_live[after]
  if not (former and members) or next(members_of(heap.live, live) or {}) then return end
  local added = tables.filter(members, function(member) return not former[compared.to_old[member]] end)
  if not next(added) then return end
  if not live then
    note_counts(self, compared.new, after, after)
    tables.refill(members, added)
  end
  for _, node in ipairs(compared.new.nodes) do
    local holder = compared.new:kind(node) == "table" and rawget(node, after) ~= nil and compared.new.to_live[node]
    if holder then add_edit(self, holder, { [after] = { after = rawget(node, after) } }) end
  end
end

local function is_settled(self, edit, key)
  local compared, change, live = self.compared, edit.changes[key], rawget(edit.live, key)
  if type(key) ~= "number" then return false end
  if live == nil then return revive(self, change.before, change.after) end
  if change.before == nil then
    return not compared.to_old[change.after] and holds_buckets(compared.new, change.after, DEEPEST)
      and join(self, change.after, live)
  end
  return change.after == nil and not compared.to_new[change.before]
    and holds_buckets(compared.old, change.before, DEEPEST) and keep(self, change.before, live)
end

--- Amends the edits that edits.lua has found. Gives what `recount` needs.
function buckets.share(compared, found)
  local self = { compared = compared, found = found, kept = {}, counts = {} }
  local edits = tables.map(found, function(edit) return edit.kind == "table" and edit end)
  for _, edit in ipairs(edits) do
    local before = compared.to_old[edit.node]
    local is_bucket = members_of(compared.old, before) and members_of(heap.live, edit.live)
    if is_bucket and members_of(compared.new, edit.node) then note_counts(self, compared.old, before, edit.live) end
    if is_bucket then revive(self, before, edit.node) end
    for _, key in ipairs(edit.keys) do
      if is_settled(self, edit, key) or is_bucket and key == self.counts[edit.live] then edit.changes[key] = nil end
    end
  end
  for _, edit in ipairs(edits) do -- an index may also have a set of the buckets that are in use
    for key in next, edit.changes do edit.changes[key] = not self.kept[key] and edit.changes[key] or nil end
    edit.keys = ordered.keys(edit.changes)
  end
  return self.counts
end

--- Call when the edits have been written.
function buckets.recount(counts)
  for bucket, key in next, counts do
    rawset(bucket, key, size_of(heap.live, members_of(heap.live, bucket)) or 0)
  end
end

return buckets
