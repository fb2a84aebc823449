-- What can be undone, latest last.
local state = require "state"

local history = {}

local LONGEST = 200

local steps, slots = {}, nil

-- Stop, Load and Restart deal the slots anew, and leave a world that the steps were not taken in.
local function current()
  if slots ~= state.by_slot then steps, slots = {}, state.by_slot end
  return steps
end

--- `undo` is skipped once `subject`, a record or nil, has been removed.
function history.add(title, subject, undo)
  table.insert(current(), { title = title, subject = subject, undo = undo })
  if #steps > LONGEST then table.remove(steps, 1) end
end

local function latest()
  for index = #current(), 1, -1 do
    local subject = steps[index].subject
    if not (subject and subject.removed_at) then return steps[index], index end
  end
end

function history.title()
  local step = latest()
  return step and step.title
end

function history.undo()
  local step, index = latest()
  if not step then return end
  table.move({}, 1, #steps - index + 1, index, steps)
  step.undo()
end

return history
