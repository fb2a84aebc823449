-- Lets the engine put off collecting garbage.
local garbage = {}

local COLLECTING = setmetatable({}, { __close = function() collectgarbage("restart") end })

--- Nothing is collected until the result is closed.
function garbage.held()
  if not collectgarbage("isrunning") then return nil end
  collectgarbage("stop")
  return COLLECTING
end

return garbage
