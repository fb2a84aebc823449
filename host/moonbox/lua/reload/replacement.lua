-- Swaps functions wherever the live world holds them: in classes, fields, locals, timers and listeners.
local class = require "scripting.class"
local heap = require "state.heap"
local records = require "entities.records"

--- `successors` maps each outdated function to the one that replaces it. `found` is what `instances:with_code` gave.
return function(successors, found)
  local roots, lookups = heap.live:roots(), {} -- a lookup is worked out again afterwards
  for _, parts in next, class.parts do
    lookups[parts.lookup] = true
    table.move({ parts.members, parts.statics }, 1, 2, #roots + 1, roots)
  end
  table.move(found.objects, 1, #found.objects, #roots + 1, roots)
  for _, record in ipairs(found.started) do
    for key in next, records.SCRIPT_KEYS do
      local successor = successors[record[key]]
      if successor then records.amend(record, function() record[key] = successor end) end
      roots[#roots + 1] = record[key] or nil
    end
  end

  heap.walk(roots, function(node, visit)
    if lookups[node] or type(node) == "thread" or heap.is_engine(node) then return end
    heap.follow(node, function(child)
      visit(successors[child] or child)
      return successors[child]
    end)
  end)
end
