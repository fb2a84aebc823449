-- One force as the host works it out, over arrays. It is a cache of the force's record and of the entities.
local class = require "class"
local host = require "host"
local mirror = require "mirror"
local packing = require "packing"
local program = require "crowds.program"
local rows = require "crowds.rows"
local state = require "state"
local steps = require "query_steps"
local terms = require "crowds.terms"

local crowd = {}
crowd.__index = crowd

local opened = 0

-- The last steps, as far back as they only filter, are left to the host. The others choose who has a row.
local function divide(self, query)
  local choosing, words, is_filtering = {}, program.ALWAYS, true
  self.choice, self.filters = { owner = query.owner, steps = choosing }, {}
  for at = #query.steps, 1, -1 do
    local step = query.steps[at]
    local filter = is_filtering and self.program:of_step(step)
    if filter then
      words = ("%s %s and"):format(filter, words)
      table.insert(self.filters, 1, step)
    elseif not (is_filtering and step.kind == "OrderBy") then
      self.has_tags, is_filtering = self.has_tags or step.kind == "Tagged", is_filtering and step.kind == "Tagged"
      table.insert(choosing, 1, step)
    end
  end
  self.is_settled = is_filtering
  return words
end

function crowd.open(query, fx, fy)
  opened = opened + 1
  local self = setmetatable({ key = opened, version = class.version, program = program.new() }, crowd)
  local filter = divide(self, query)
  local x, y = self.program:of_value(fx) or program.IN_LUA, self.program:of_value(fy) or program.IN_LUA
  self.rows = rows.new(self.program)
  host.open_crowd(self.key, #self.program.names, filter, x, y)
  return self
end

function crowd:close()
  host.close_crowd(self.key)
  self.is_closed = true
end

-- With a class and tags alone, the matches stay until an entity is made, removed or tagged.
local function may_have_changed(self)
  local entities, retagged = state.entities, self.has_tags and state.retagged
  local is_same = self.entities == entities and self.listed == #entities and self.living == state.count
    and self.retagged == retagged
  self.entities, self.listed, self.living, self.retagged = entities, #entities, state.count, retagged
  return not (is_same and self.is_settled)
end

--- Brings the rows up to date. This may run a script's functions.
function crowd:gather()
  if may_have_changed(self) then self.rows:follow(steps.run(self.choice)) end
end

--- Pushes the bodies that arrays can answer for. Gives the records of the other matches, in creation order.
function crowd:push()
  local those, left = self.rows, {}
  local shared = terms.pack(self.program, those.groups)
  if self.is_closed then return left end -- by a script's function
  local seats, changes = those:news()
  mirror.flush()
  local unsure = host.push_crowd(self.key, those.count, seats, changes, #those.groups, shared)
  for _, row in packing.rows(unsure, 1) do left[#left + 1] = those.records[row + 1] end
  return left[1] and steps.through(left, self.filters) or left
end

return crowd
