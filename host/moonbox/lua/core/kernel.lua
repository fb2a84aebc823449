-- The physics kernel's functions, and the arrays that it reads and writes in place. See bridge/arrays.py for what
-- those may hold, and physics/kernel/ for the functions.
local functions = require "functions"
local host = require "core.host"
local layouts = require "core.layouts"

local kernel = {}

--- Each is `kernel_` and a name. Call one from here and keep none, since a scratch engine changes hosts.
kernel.calls = functions

local arrays, capacities = {}, {} -- by the name of a layouts.Column
kernel.arrays = arrays
for name in next, layouts.Column do arrays[name], capacities[name] = { 0.0 }, 0 end

function kernel.share_arrays()
  for name, array in next, arrays do host.share(layouts.Column[name], ("%p"):format(array)) end
end

--- Gives "EVENTS" or "RESULTS", which a call has just said has `size` doubles, and that size.
function kernel.take(name, size)
  local array, capacity = arrays[name], capacities[name]
  if size > capacity then
    for index = capacity + 1, 2 * size do array[index] = 0.0 end
    capacities[name] = 2 * size
    functions.kernel_redeliver(layouts.Column[name], 2 * size)
  end
  return array, size
end

return kernel
