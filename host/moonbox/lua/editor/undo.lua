-- What can be undone, latest last.
local state = require "core.state"

local undo = {}

local LONGEST = 200

local steps, slots = {}, nil

-- Stop, Load and Restart deal the slots anew, and leave a world that the steps were not taken in.
local function current()
  if slots ~= state.by_slot then steps, slots = {}, state.by_slot end
  return steps
end

--- `revert` is skipped once `subject`, a record or nil, has been removed.
function undo.add(title, subject, revert)
  table.insert(current(), { title = title, subject = subject, revert = revert })
  if #steps > LONGEST then table.remove(steps, 1) end
end

local function latest()
  for index = #current(), 1, -1 do
    local subject = steps[index].subject
    if not (subject and subject.removed_at) then return steps[index], index end
  end
end

function undo.title()
  local step = latest()
  return step and step.title
end

function undo.last()
  local step, index = latest()
  if not step then return end
  table.move({}, 1, #steps - index + 1, index, steps)
  step.revert()
end

return undo
