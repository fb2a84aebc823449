-- Runs a query at each tick of a span. All that its later steps need of a match is worked out in the match's tick.
local classes = require "scripting.classes"
local deep = require "scripting.deep"
local expressions = require "query.expressions"
local fault = require "core.fault"
local guard = require "core.guard"
local host = require "core.host"
local journal = require "history.journal"
local state = require "core.state"
local steps = require "query.steps"
local tables = require "core.tables"
local timeline = require "history.timeline"
local travel = require "history.travel"

local MOST_VALUES = 10000000

-- Filters that come straight after During may as well come before it. Gives that query, and the steps that are left.
local function divide(asked)
  local within, later, at = {}, {}, steps.during(asked)
  for index, step in ipairs(asked.steps) do
    local is_later = index > at and (later[1] or step.kind == "OrderBy" or step.kind == "Limit")
    if index ~= at then table.insert(is_later and later or within, step) end
  end
  return { owner = asked.owner, steps = within }, later
end

local function reader(call, x)
  if type(x) == "table" then return x.read end
  return function(matches)
    if x ~= "tick" and x ~= "time" then return expressions.values(call, x, matches) end
    return tables.map(matches, function() return expressions.moment[x] end)
  end
end

local function filter_reader(step)
  return function(matches)
    local passed = tables.set(steps.among(matches, { steps = { step } }))
    return tables.map(matches, function(record) return passed[record] and 1 or 0 end)
  end
end

-- Calls `sample()` at the end of each tick, until it gives true.
local function scan(first, last, sample)
  if not timeline.last then return sample() end
  travel.excursion(function(typed)
    for tick in travel.through(first, last) do
      host.show_progress((tick - first) / (last - first + 1))
      local as_it_was, random = travel.exchange(typed[1]), state.random
      guard.release()
      guard.check()
      local ok, result = pcall(sample)
      guard.hold()
      typed[1], state.random = travel.exchange(as_it_was), random
      if not ok then error(result, 0) end
      if result then return end
    end
  end)
end

local LOOKING = setmetatable({}, { __close = function() state.drawing = false end })

local function apply(step, rows, values)
  if step.kind == "Limit" then return table.move(rows, 1, math.min(step.count, #rows), 1, {}) end
  if step.kind ~= "OrderBy" then return tables.map(rows, function(row) return values[step][row] == 1 and row end) end
  local by_key = tables.map(step.keys, function(key)
    local column = {}
    for index, row in ipairs(rows) do column[index] = values[key][row] end
    return column
  end)
  return tables.map(steps.order(step.keys, by_key, #rows), function(index) return rows[index] end)
end

--- Gives how many rows there are, and a list of values for each of `columns`, as steps.columns does.
return function(asked, call, columns, first, last)
  local within, later = divide(asked)
  local readers, values, width, count = {}, {}, 0, 0
  local function want(key, read)
    readers[#readers + 1], values[key], width = { key, read }, {}, width + 1
  end
  for index, x in ipairs(columns) do want(index, reader(call, x)) end
  for _, step in ipairs(later) do
    for _, key in ipairs(step.keys or {}) do want(key, reader("Query:OrderBy", key.x)) end
    if not (step.keys or step.count) then want(step, filter_reader(step)) end
  end
  local enough = later[1] and later[1].count or math.huge
  local owner = asked.owner
  local name = owner and classes.by_name[owner.name] == owner and owner.name

  scan(first, last, function()
    local _ <close> = LOOKING
    local _ <close> = journal.replaying()
    local _ <close> = expressions.at_this_tick()
    state.drawing = "a question about the past"
    within.owner = name and classes.by_name[name] or owner -- a tick that runs again makes its classes again
    local matches = steps.run(within)
    if (count + #matches) * width > MOST_VALUES then
      fault.raise("Query:During has over %d values by tick %d. Narrow it with Where or Limit, or give it fewer ticks.",
        MOST_VALUES, state.tick)
    end
    for _, each in ipairs(matches[1] and readers or {}) do
      local column, found = values[each[1]], each[2](matches)
      for index = 1, #matches do column[count + index] = deep.copy(found[index]) end
    end
    count = count + #matches
    return count >= enough
  end)
  for _, step in ipairs(count == 0 and within.steps or {}) do expressions.vet(call, step.x) end
  if not later[1] then return count, values end

  local rows, chosen = {}, {}
  for row = 1, count do rows[row] = row end
  for _, step in ipairs(later) do rows = apply(step, rows, values) end
  for column = 1, #columns do
    chosen[column] = {}
    for index, row in ipairs(rows) do chosen[column][index] = values[column][row] end
  end
  return #rows, chosen
end
