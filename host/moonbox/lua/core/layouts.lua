-- The rows of doubles and the constants that Lua shares with the host, which declares them in core/layouts.py.
-- A layout has its `size` in bytes, `pack(fields)`, in which a field that is left out is 0, and `read(packed, at)`.
local host = require "core.host"

local layouts = assert(load(host.layouts(), "=engine.core.layouts", "t", { string = string }))()

--- Iterates over packed rows, giving a position and a table of each row's fields.
function layouts.rows(layout, packed)
  return function(_, at)
    at = at + layout.size
    if at <= #packed then return at, layout.read(packed, at) end
  end, nil, 1 - layout.size
end

return layouts
