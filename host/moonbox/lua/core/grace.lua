-- A script is stopped at an instruction of its own, so the engine finishes what it began and its data stays whole.
local is_engine = require("core.sources").is_engine

--- For a hook that runs at every instruction: gives a function of debug.getinfo's answer, which says whether to raise
--- there. That is anywhere in a script, and in the engine once it has had `instructions` more.
return function(instructions)
  local left = instructions
  return function(frame)
    left = left - 1
    if left >= 0 and is_engine(frame) then return false end
    left = instructions
    return true
  end
end
