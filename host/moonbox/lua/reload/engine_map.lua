-- Finds the live engine's counterpart of each table, function and cell of a trial's own engine.
-- An engine that has run none of the project's files has nothing that the live one lacks, so the two can be walked side
-- by side. That is slow, and all such engines are alike, so the way is written down once and followed after that.
local environment = require "scripting.environment"
local heap = require "state.heap"

local engine_map = {}

local IS_FIELD = { string = true, number = true, boolean = true } -- types of key that mean the same in any engine

-- Step n leads from node from[n], by label[n], to the node whose live counterpart is live[n]. Node 1 is the start.
local route

local function starting_point(run)
  local start = { modules = run.require "modules", classes = run.provenance.classes, parts = {} }
  for key, subject in next, start.classes do start.parts[key] = run.parts[subject] end
  return start
end

local function explore(start)
  local found = { from = { 0 }, label = { false }, live = { starting_point(heap.live) }, cells = {} }
  local steps = { [start] = 1 } -- by node, and by the id of each cell
  heap.walk({ start }, function(node, visit)
    local at = steps[node]
    local live = found.live[at]
    if rawequal(node, live) or type(node) == "thread" then return end
    heap.follow(node, function(child, label)
      local is_field = IS_FIELD[type(label)]
      if steps[child] or not (is_field or rawequal(label, heap.METATABLE)) then return end
      -- Scripts may have changed the live globals, so those are matched with what they were at first.
      local counterpart = heap.child(is_field and environment.pristine[live] or live, label)
      if type(child) ~= type(counterpart) then return end
      if type(child) == "function" and not heap.is_same_code(child, counterpart) then return end
      local step = #found.live + 1
      steps[child], found.from[step], found.label[step], found.live[step] = step, at, label, counterpart
      visit(child)
    end)
    if type(node) ~= "function" then return end
    for index in heap.upvalues(node) do
      local id = debug.upvalueid(node, index)
      if not steps[id] then table.insert(found.cells, { at, index, heap.live:cell(live, index) }) end
      steps[id] = at
    end
  end)
  return found
end

local function follow_route(base, start)
  local nodes, to_live, fixed = { start }, base.to_live, base.fixed
  for at = 2, #route.live do
    local parent = nodes[route.from[at]] -- nil past a host function that only some engines have
    local node = parent and heap.child(parent, route.label[at])
    if node then nodes[at], to_live[node], fixed[node] = node, route.live[at], true end
  end
  for _, entry in ipairs(route.cells) do
    local closure, live_cell = nodes[entry[1]], entry[3]
    if closure then base.cells[debug.upvalueid(closure, entry[2])] = live_cell end
    to_live[live_cell], fixed[live_cell] = live_cell, true
  end
end

-- What is the engine's, but a file may add to or change.
local function unfix_public(base)
  local fixed = base.fixed
  for offered in next, base.environment.pristine do fixed[offered] = nil end
  for _, root in ipairs(base:roots()) do fixed[root] = nil end
  for _, setting in next, base.state.settings do fixed[setting] = nil end
  for object, record in next, base.records do fixed[object], fixed[record] = nil, nil end
  for subject, own in next, base.parts do fixed[subject], fixed[own.members], fixed[own.statics] = nil, nil, nil end
end

--- Gives a heap its `to_live`, `from_live` and `fixed`. Unless it `is_usual`, its engine is not like others, or won't
--- be for long.
function engine_map.establish(base, is_usual)
  local start = starting_point(base)
  base.to_live, base.from_live = {}, {}
  route = is_usual and route or explore(start)
  follow_route(base, start)
  unfix_public(base)
  if not is_usual then route = nil end
  for node, live in next, base.to_live do base.from_live[live] = node end
end

--- A new, empty table that reads as `under` does. Iterating gives only what has been added to it.
function engine_map.layer(under)
  return setmetatable({}, { __index = under })
end

--- A heap for one run in an engine, which leaves what is known of its `base` as it is.
function engine_map.over(base)
  local run = heap.of(base.require)
  run.base = base
  for _, map in ipairs { "cells", "fixed", "to_live" } do run[map] = engine_map.layer(base[map]) end
  return run
end

local pairs_of = setmetatable({}, { __mode = "k" }) -- what `between` gave, by the old engine and then the new

--- Maps from one base's nodes to another's, and back.
function engine_map.between(old, new)
  pairs_of[old] = pairs_of[old] or setmetatable({}, { __mode = "k" })
  if not pairs_of[old][new] then
    local to_new, to_old = {}, {}
    for node, live in next, old.to_live do to_new[node] = new.from_live[live] end
    for node, twin in next, to_new do to_old[twin] = node end
    pairs_of[old][new] = { to_new, to_old }
  end
  return table.unpack(pairs_of[old][new])
end

return engine_map
