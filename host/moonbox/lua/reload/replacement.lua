-- Swaps functions wherever the live world holds them: in classes, fields, locals, timers and listeners.
local class = require "scripting.class"
local records = require "entities.records"
local side = require "reload.side"
local sources = require "core.sources"

local next, rawget, type = next, rawget, type

--- `replacements` maps each outdated function to its successor. `carriers` is what carriers.lua found.
return function(replacements, carriers)
  local seen, pending, count = {}, {}, 0

  local function visit(value)
    local kind = type(value)
    if (kind == "table" or kind == "function" or kind == "thread") and not seen[value] then
      count = count + 1
      seen[value], pending[count] = true, value
    end
  end

  local function sweep_table(node)
    local rekeyed
    for key, value in next, node do
      local kind = type(value)
      if kind == "function" and replacements[value] then
        value = replacements[value]
        rawset(node, key, value)
      end
      if kind ~= "number" and kind ~= "string" and not seen[value] then visit(value) end
      if type(key) ~= "string" then
        visit(key)
        if replacements[key] then rekeyed = { key, rekeyed } end
      end
    end
    while rekeyed do
      rawset(node, replacements[rekeyed[1]], rawget(node, rekeyed[1]))
      rawset(node, rekeyed[1], nil)
      rekeyed = rekeyed[2]
    end
    visit(debug.getmetatable(node))
  end

  -- The engine's functions, and the built-in classes', hold its modules, where there is nothing of a script's.
  local function sweep_function(closure)
    if sources.is_engine(debug.getinfo(closure, "S")) then return end
    for index = 1, debug.getinfo(closure, "u").nups do
      local _, value = debug.getupvalue(closure, index)
      if replacements[value] then debug.setupvalue(closure, index, replacements[value]) end
      visit(replacements[value] or value)
    end
  end

  local function sweep_record(record)
    for key in next, records.SCRIPT_KEYS do
      local successor = replacements[record[key]]
      if successor then records.amend(record, function() record[key] = successor end) end
      visit(record[key])
    end
  end

  for _, root in ipairs(side.live:roots()) do visit(root) end
  for _, parts in next, class.parts do
    seen[parts.lookup] = true -- it is worked out again afterwards
    visit(parts.members)
    visit(parts.statics)
  end
  for _, object in ipairs(carriers.objects) do visit(object) end
  for _, record in ipairs(carriers.started) do sweep_record(record) end
  while count > 0 do
    local node = pending[count]
    count = count - 1
    if type(node) == "table" then sweep_table(node) elseif type(node) == "function" then sweep_function(node) end
  end
end
