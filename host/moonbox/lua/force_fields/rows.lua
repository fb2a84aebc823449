-- The entities that a force may push, a row each, and what the host has yet to hear about them.
local codes = require "force_fields.codes"
local packing = require "core.packing"
local terms = require "force_fields.terms"

local rows = {}
rows.__index = rows

-- Equal to nothing that a script has. It stands in for a table too, since comparing two could call their __eq.
local function UNSENT() end

-- Nothing tells of an assignment to a field, so each is read in every tick. This loop is most of a force's cost.
local SCAN = [[
local objects, sent, note = ...
return function(count)
  local objects, note = objects, note
  %s
  for row = 1, count do
    local object = objects[row]
    %s
  end
end]]

local function scanner(names, objects, sent, note)
  local locals, tests = {}, {}
  for at, name in ipairs(names) do
    locals[at] = ("local sent%d = sent[%d]"):format(at, at)
    tests[at] = ("if object[%q] ~= sent%d[row] then note(row, %d, object[%q]) end"):format(name, at, at, name)
  end
  local source = SCAN:format(table.concat(locals, " "), table.concat(tests, " "))
  return assert(load(source, "=engine.force_fields.scan", "t", {}))(objects, sent, note)
end

function rows.new(program)
  local self = setmetatable({
    count = 0, records = {}, objects = {}, slots = {}, row_of = {},
    round = 0, seen = {}, -- by row, the last round of `follow` in which it matched
    groups = {}, group_of = {}, -- one for each class that has had a row; its number, by class
    sent = {}, -- for each name, the values that the host has, by row
    seats = {}, changes = {}, -- not sent yet
  }, rows)
  for at = 1, #program.names do self.sent[at] = {} end
  local function note(row, name, value)
    local changes = self.changes
    local at = #changes
    local kind, number = codes.of(value, program.texts)
    changes[at + 1], changes[at + 2], changes[at + 3], changes[at + 4] = row - 1, name - 1, kind, number
    if type(value) == "table" then value = UNSENT end
    self.sent[name][row] = value
  end
  self.scan = program.names[1] and scanner(program.names, self.objects, self.sent, note)
  return self
end

local function group_number(self, owner)
  if not self.group_of[owner] then
    self.groups[#self.groups + 1], self.group_of[owner] = terms.group(owner), #self.groups
  end
  return self.group_of[owner]
end

local function seat(self, row, record)
  self.records[row], self.objects[row], self.slots[row], self.row_of[record] = record, record.object, record._slot, row
  for _, sent in ipairs(self.sent) do sent[row] = UNSENT end
  self.seen[row] = 0
  local seats = self.seats
  local at = #seats
  seats[at + 1], seats[at + 2], seats[at + 3] = row - 1, record._slot, group_number(self, record.class)
  seats[at + 4], seats[at + 5] = record.id, record.order
end

function rows:add(record)
  self.count = self.count + 1
  seat(self, self.count, record)
end

--- If the record has a row, the last row's entity takes that.
function rows:drop(record)
  local row, last = self.row_of[record], self.count
  if not row then return end
  if row < last then seat(self, row, self.records[last]) end
  self.records[last], self.objects[last], self.row_of[record], self.count = nil, nil, nil, last - 1
end

--- Makes the rows those of these records. One that had a row costs little.
function rows:follow(matches)
  local row_of, slots, seen, newcomers = self.row_of, self.slots, self.seen, {}
  local round = self.round + 1
  self.round = round
  for at = 1, #matches do
    local record = matches[at]
    local row = row_of[record]
    if row and slots[row] == record._slot then seen[row] = round else newcomers[#newcomers + 1] = record end
  end
  for row = #matches - #newcomers < self.count and self.count or 0, 1, -1 do
    if seen[row] ~= round then self:drop(self.records[row]) end
  end
  for _, record in ipairs(newcomers) do self:add(record) end
end

local BARED = {
  __close = function(indexes)
    for metatable, index in next, indexes do rawset(metatable, "__index", index) end
  end,
}

-- While their classes have no __index, entities give their own fields alone, several times faster than rawget does.
local function scan_bare(self)
  local indexes <close> = setmetatable({}, BARED)
  for _, group in ipairs(self.groups) do
    local metatable = group.class.__instanceDict
    indexes[metatable] = rawget(metatable, "__index")
    rawset(metatable, "__index", nil)
  end
  self.scan(self.count)
end

--- The rows that have another entity, and the fields that have another value, since the last call; both packed.
function rows:news()
  if self.scan then scan_bare(self) end
  local seats, changes = packing.pack(self.seats), packing.pack(self.changes)
  self.seats, self.changes = {}, {}
  return seats, changes
end

return rows
