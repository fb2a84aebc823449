-- Brings an edit to the running sequences, and keeps each at the step where it is, wherever that step has moved.
local diff = require "reload.diff"
local host = require "core.host"
local inline_steps = require "reload.inline_steps"
local lists = require "reload.lists"
local records = require "entities.records"
local sources = require "core.sources"
local state = require "core.state"
local tables = require "core.tables"

local sequences = {}

local function running(compared)
  return tables.map(compared.instances:with_code().started, function(record)
    local given = record.family == records.families.timer and not record.removed_at and record.arguments
    return given and given.call:find("Sequence$") and record.order <= compared.instances.newest and record
  end)
end

-- During a wait, a sequence has the number of the step after it. `forward` leads from `former`'s indices to the new.
local function keep_place(timer, former, forward)
  local steps, step, now = timer.arguments.steps, timer.step, timer.held_since or state.tick
  local waited = timer.at > now and former[step - 1]
  local wait = type(waited) == "number" and forward[step - 1]
  if wait and type(steps[wait]) == "number" and steps[wait] >= 0 and steps[wait] < math.huge then
    timer.step, timer.at = wait + 1, math.max(timer.at + (steps[wait] - waited) * 60, now)
  elseif forward[step] then
    timer.step, timer.at = forward[step], math.min(timer.at, now)
  else
    while step > 0 and not forward[step] do step = step - 1 end
    timer.step, timer.at, timer.starts = (forward[step] or 0) + 1, now, nil
  end
end

-- A sequence's errors name the line that started it.
local function follow_lines(compared, timers)
  local moved = tables.memo(function(id) return { (host.line_place(id) or ""):match("^(.*):(%d+)$") } end)
  for _, timer in ipairs(timers) do
    local file, line = table.unpack(timer._place or {})
    local after = file and compared.new.sources.texts[compared.moved[file] or file]
    if after and (after ~= sources.texts[file] or compared.moved[file]) then
      file, line = table.unpack(moved[compared.old.provenance.line_id(file, line)])
      timer._place = file and { file, math.tointeger(line) }
    end
  end
end

--- Edits the steps that a function wrote out in play. Call it before the closures among them are replaced.
function sequences.edit_inline(compared)
  local timers = running(compared)
  local inline = timers[1] and inline_steps.new(compared)
  if inline and next(inline.edited) then
    table.sort(timers, function(a, b) return a.order < b.order end)
    local is_merged = {}
    for _, live in next, compared.old.to_live do is_merged[live] = true end
    for _, timer in ipairs(timers) do
      local steps = timer.arguments.steps
      if not is_merged[steps] then
        local former, revised, forward = lists.items(steps), inline:revise(timer)
        if revised then
          tables.refill(steps, revised)
          records.amend(timer, function() keep_place(timer, former, forward) end)
        end
      end
    end
  end
  follow_lines(compared, timers)
end

--- Call when all the lists have been merged, for the sequences whose steps are one of those.
function sequences.keep_places(compared)
  local successors = compared.closures.successors
  for _, timer in ipairs(next(compared.former_items) and running(compared) or {}) do
    local steps = timer.arguments.steps
    local former = compared.former_items[steps]
    if former then
      local before, after = lists.items(former, successors), lists.items(steps)
      local aligned = diff.new(before, after)
      aligned:pair_replaced(function(from, to) return type(before[from]) == type(after[to]) end)
      records.amend(timer, function() keep_place(timer, former, aligned.forward) end)
    end
  end
end

return sequences
