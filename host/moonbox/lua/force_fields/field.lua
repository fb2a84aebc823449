-- One force as the host works it out, over arrays. It is a cache of the force's record and of the entities.
local class = require "scripting.class"
local host = require "core.host"
local lifecycle = require "entities.lifecycle"
local packing = require "core.packing"
local program = require "force_fields.program"
local rows = require "force_fields.rows"
local state = require "core.state"
local steps = require "query.steps"
local sync = require "physics.sync"
local terms = require "force_fields.terms"

local force_field = {}
force_field.__index = force_field

local opened = 0
local open = {} -- a set

lifecycle.on_leave(function(record)
  if not record.removed_at then return end
  for each in next, open do table.insert(each.removed, record) end
end)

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
      if is_filtering and step.kind ~= "Tagged" then
        self.slow_step = self.program.beyond or step.kind == "TouchingAny" and "Touching" or step.kind
      end
      self.has_tags, is_filtering = self.has_tags or step.kind == "Tagged", is_filtering and step.kind == "Tagged"
      table.insert(choosing, 1, step)
    end
  end
  self.is_settled = is_filtering
  return words
end

function force_field.open(query, fx, fy)
  opened = opened + 1
  local self = { key = opened, version = class.version, program = program.new(), removed = {} }
  setmetatable(self, force_field)
  local filter = divide(self, query)
  local x, y = self.program:of_value(fx) or program.IN_LUA, self.program:of_value(fy) or program.IN_LUA
  self.rows = rows.new(self.program)
  host.open_force_field(self.key, #self.program.names, filter, x, y)
  open[self] = true
  return self
end

function force_field:close()
  host.close_force_field(self.key)
  open[self] = nil
end

-- With a class and tags alone, it is enough to look at the entities that have been made or removed.
local function can_catch_up(self)
  local known = self.known
  return self.is_settled and known and known.entities == state.entities
    and not (self.has_tags and known.retagged ~= state.retagged)
    and known.count + #state.entities - known.listed - #self.removed == state.count
end

local function catch_up(self)
  local entities, listed = state.entities, self.known.listed
  for _, record in ipairs(self.removed) do self.rows:drop(record) end
  if #entities == listed then return end
  for _, record in ipairs(steps.among(table.move(entities, listed + 1, #entities, 1, {}), self.choice)) do
    self.rows:add(record)
  end
end

--- Brings the rows up to date. This may run a script's functions.
function force_field:gather()
  if can_catch_up(self) then catch_up(self) else self.rows:follow(steps.run(self.choice)) end
  self.known = { entities = state.entities, listed = #state.entities, count = state.count, retagged = state.retagged }
  self.removed = {}
end

--- Pushes the bodies that arrays can answer for. Gives the records of the other matches, in creation order.
function force_field:push()
  local those = self.rows
  local shared = terms.pack(self.program, those.groups)
  if not open[self] then return {} end -- a script's function has cancelled it
  self.shared = shared
  local seats, changes = those:news()
  sync.flush()
  local unsure = host.push_force_field(self.key, those.count, seats, changes, #those.groups, shared)
  if unsure ~= self.unsure or seats ~= "" then
    self.unsure, self.left = unsure, {}
    for _, row in packing.rows(unsure, 1) do table.insert(self.left, those.records[row + 1]) end
  end
  return self.left[1] and self.filters[1] and steps.among(self.left, { steps = self.filters }) or self.left
end

--- Whether the last `push` gave any body a force over arrays. If not, the record of a match that met a nil, if any.
function force_field:outcome()
  if not open[self] or self.rows.count == 0 then return false end
  local row = host.force_field_idle_row(self.key)
  return not row, row and self.rows.records[row + 1]
end

--- Whether the last tick ran Lua for each of some entities, and then what made it, if that is known.
function force_field:is_in_lua()
  if self.slow_step then return true, self.slow_step end
  if not (self.left and self.left[1]) then return false end
  return true, self.program.beyond or terms.beyond(self.program, self.shared)
end

return force_field
