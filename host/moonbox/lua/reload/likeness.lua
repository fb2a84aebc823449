-- Finds the live engine's counterpart of each table, function and cell of a trial's own engine.
-- An engine that has run none of the project's files has nothing that the live one lacks, so the two can be walked side
-- by side. That is slow, and all such engines are alike, so the way is written down once and followed after that.
local class = require "scripting.class"
local environment = require "scripting.environment"
local provenance = require "scripting.provenance"
local side = require "reload.side"

local likeness = {}

local FIELD, UPVALUE, METATABLE = 1, 2, 3
local IS_NODE = { table = true, ["function"] = true, thread = true }

-- Step n leads from node from[n], by how[n] and key[n], to the node whose live counterpart is live[n].
local route

local function starting_point(engine, classes, parts)
  local start = { modules = engine "modules", classes = classes, parts = {} }
  for key, subject in next, classes do start.parts[key] = parts[subject] end
  return start
end

local function is_same_code(a, b)
  local first, second = debug.getinfo(a, "S"), debug.getinfo(b, "S")
  return first.what ~= "C" and first.source == second.source and first.linedefined == second.linedefined
end

local function explore(start)
  local found, seen = { from = {}, how = {}, key = {}, live = {}, cells = {} }, {}
  local count = 0

  local function step(from, how, key, node, live)
    local kind = type(node)
    if not IS_NODE[kind] or seen[node] or kind ~= type(live) then return end
    if kind == "function" and not is_same_code(node, live) then return end
    count, seen[node] = count + 1, true
    local at = count
    found.from[at], found.how[at], found.key[at], found.live[at] = from, how, key, live
    if rawequal(node, live) or kind == "thread" then return end

    if kind == "function" then
      for index = 1, debug.getinfo(node, "u").nups do
        local id = debug.upvalueid(node, index)
        if not seen[id] then
          local live_cell = side.live:cell(live, index)
          seen[id], found.cells[#found.cells + 1] = true, { at, index, live_cell }
          step(at, UPVALUE, index, select(2, debug.getupvalue(node, index)), live_cell.read())
        end
      end
    else
      -- Scripts may have changed the live globals, so those are matched with what they were at first.
      local counterpart = environment.pristine[live] or live
      for field, value in next, node do
        if not IS_NODE[type(field)] then step(at, FIELD, field, value, rawget(counterpart, field)) end
      end
      step(at, METATABLE, nil, debug.getmetatable(node), debug.getmetatable(live))
    end
  end

  step(0, FIELD, 1, start, starting_point(require, provenance.classes, class.parts))
  return found
end

local function follow(run, start)
  local nodes, to_live, fixed = { [0] = { start } }, run.to_live, run.fixed
  local from, how, key, live = route.from, route.how, route.key, route.live
  for at = 1, #live do
    local holder = nodes[from[at]]
    local node
    if holder == nil then
      node = nil -- the way led through a host function that only some engines have
    elseif how[at] == FIELD then
      node = rawget(holder, key[at])
    elseif how[at] == UPVALUE then
      node = select(2, debug.getupvalue(holder, key[at]))
    else
      node = debug.getmetatable(holder)
    end
    if node ~= nil then nodes[at], to_live[node], fixed[node] = node, live[at], true end
  end
  for _, entry in ipairs(route.cells) do
    local closure, live_cell = nodes[entry[1]], entry[3]
    if closure then run.cells[debug.upvalueid(closure, entry[2])] = live_cell end
    to_live[live_cell], fixed[live_cell] = live_cell, true
  end
end

-- What is the engine's, but a file may add to or change.
local function open_up(run)
  local engine, fixed = run.require, run.fixed
  for offered in next, engine("scripting.environment").pristine do fixed[offered] = nil end
  for _, root in ipairs(run:roots()) do fixed[root] = nil end
  for _, setting in next, engine("core.state").settings do fixed[setting] = nil end
  for object, record in next, run.records do fixed[object], fixed[record] = nil, nil end
  for subject, parts in next, run.parts do
    fixed[subject], fixed[parts.members], fixed[parts.statics] = nil, nil, nil
  end
end

--- Fills a trial's `to_live` and `fixed`. Unless it `is_usual`, its engine is not like others, or won't be for long.
function likeness.establish(run, is_usual)
  local start = starting_point(run.require, run.require("scripting.provenance").classes, run.parts)
  route = is_usual and route or explore(start)
  follow(run, start)
  open_up(run)
  if not is_usual then route = nil end
  run.from_live = {}
  for node, live in next, run.to_live do run.from_live[live] = node end
end

local pairs_of = setmetatable({}, { __mode = "k" }) -- what `between` gave, by the old engine and then the new

--- Maps from one bare engine's nodes to another's, and back.
function likeness.between(old, new)
  pairs_of[old] = pairs_of[old] or setmetatable({}, { __mode = "k" })
  if not pairs_of[old][new] then
    local twins, olds = {}, {}
    for node, live in next, old.to_live do twins[node] = new.from_live[live] end
    for node, twin in next, twins do olds[twin] = node end
    pairs_of[old][new] = { twins, olds }
  end
  return table.unpack(pairs_of[old][new])
end

return likeness
