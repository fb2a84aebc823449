-- Paces Lua's garbage collector while history is on.
--
-- What history keeps soon grows old and then dies, which a generational collector answers with long full collections.
-- So it is incremental and slow, and the work that a keyframe would bring on is left to the ticks after it.
local collector = {}

collector.PAUSE = 150 -- percent of what is alive that the heap may grow to

local STEP_MULTIPLIER = 8
local RESPITE, INSTALMENT = 4096, 32 -- KiB
local MOST_INSTALMENTS = 20

local owed = 0 -- KiB that the collector has not been told of

function collector.start()
  collectgarbage("incremental", collector.PAUSE, STEP_MULTIPLIER)
end

function collector.stop()
  collectgarbage("generational")
end

local DEFERRING = {
  __close = function(before)
    local taken = math.floor(math.max(0, math.min(collectgarbage("count") - before.used, RESPITE)))
    owed = owed + taken
    collectgarbage("step", math.max(RESPITE - taken, 1))
  end,
}

--- What is allocated until the result is closed counts only as `catch_up` is called.
function collector.deferring()
  collectgarbage("step", -RESPITE)
  return setmetatable({ used = collectgarbage("count") }, DEFERRING)
end

function collector.catch_up()
  local paid = math.min(owed, math.max(INSTALMENT, owed // MOST_INSTALMENTS))
  if paid > 0 then collectgarbage("step", paid) end
  owed = owed - paid
end

return collector
