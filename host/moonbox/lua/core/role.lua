-- Whether this sandbox has joined another. A reload's trial runs share this module with the live engine.
local role = {}

role.is_joiner = false
role.is_copying = false -- the `initialize` of one of the server's entities is running here
role.LAST_SHARED_ID = (1 << 32) - 1 -- a joiner's own ids come after it

--- Whether an id is below the range from which this sandbox numbers its own entities.
function role.is_servers_id(id)
  return role.is_joiner and id <= role.LAST_SHARED_ID
end

return role
