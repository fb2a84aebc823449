-- Finds the live engine's counterpart of each table, function and cell of a trial's own engine.
-- An engine that has run none of the project's files has nothing that the live one lacks, so the two can be walked side
-- by side. That is slow, and all such engines are alike, so the way is written down once and followed after that.
local environment = require "scripting.environment"
local heap = require "state.heap"

local engine_map = {}

local next, type, rawget, rawequal = next, type, rawget, rawequal
local get_metatable, get_upvalue, upvalue_id = debug.getmetatable, debug.getupvalue, debug.upvalueid

local METATABLE = heap.METATABLE
local IS_FIELD = { string = true, number = true, boolean = true } -- types of key that mean the same in any engine

-- Step n leads from node from[n], by label[n], to the node whose live counterpart is live[n]. Node 1 is the start.
-- Cell n is the upvalue cell_index[n] of node cell_of[n].
local route

local function starting_point(run)
  local start = { modules = run.require "modules", classes = run.provenance.classes, parts = {} }
  for key, subject in next, start.classes do start.parts[key] = run.parts[subject] end
  return start
end

-- Gives the route, and the nodes along it. This is the slowest part of a first reload, so it does without heap.walk.
local function explore(start)
  local nodes, from, labels, lives = { start }, { 0 }, { false }, { starting_point(heap.live) }
  local cell_of, cell_index = {}, {}
  local seen, count = { [start] = true }, 1 -- nodes, and the ids of cells
  local function step(at, label, child, counterpart)
    local lua_type = type(child)
    if lua_type ~= type(counterpart) then return end
    if lua_type == "table" or lua_type == "function" and heap.is_same_code(child, counterpart) then
      count = count + 1
      seen[child], nodes[count], from[count], labels[count], lives[count] = true, child, at, label, counterpart
    end
  end
  for at, node in ipairs(nodes) do
    local live = lives[at]
    if type(node) == "function" and node ~= live then
      for index = 1, math.maxinteger do
        local id = upvalue_id(node, index)
        if not id then break end
        if not seen[id] then
          seen[id], cell_of[#cell_of + 1], cell_index[#cell_index + 1] = true, at, index
          local _, child = get_upvalue(node, index)
          if not seen[child] then step(at, index, child, (select(2, get_upvalue(live, index)))) end
        end
      end
    elseif not rawequal(node, live) then
      -- Scripts may have changed the live globals, so those are matched with what they were at first.
      local fields, meta = environment.pristine[live] or live, get_metatable(node)
      for key, child in next, node do
        if not seen[child] and IS_FIELD[type(key)] then step(at, key, child, rawget(fields, key)) end
      end
      if meta and not seen[meta] then step(at, METATABLE, meta, get_metatable(live)) end
    end
  end
  return { from = from, label = labels, live = lives, cell_of = cell_of, cell_index = cell_index }, nodes
end

local function follow_route(start)
  local nodes, from, labels = { start }, route.from, route.label
  for at = 2, #from do
    local parent = nodes[from[at]] -- false past a host function that only some engines have
    nodes[at] = parent and heap.child(parent, labels[at]) or false
  end
  return nodes
end

-- Few of an engine's cells are ever asked for, so each is made when it is.
local function map_nodes(base, nodes)
  local to_live, fixed = base.to_live, base.fixed
  local lives, cell_of, cell_index = route.live, route.cell_of, route.cell_index
  for at = 2, #nodes do
    if nodes[at] then to_live[nodes[at]], fixed[nodes[at]] = lives[at], true end
  end
  local numbers = {}
  for number, at in ipairs(cell_of) do
    if nodes[at] then numbers[upvalue_id(nodes[at], cell_index[number])] = number end
  end
  local function make_cell(cells, id)
    if not numbers[id] then return nil end
    local cell = heap.live:cell(lives[cell_of[numbers[id]]], cell_index[numbers[id]])
    cells[id], to_live[cell], fixed[cell] = cell, cell, true
    return cell
  end
  base.cells = setmetatable({}, { __index = make_cell })
  base.each_cell = function(visit)
    for _, number in next, numbers do visit(nodes[cell_of[number]], cell_index[number]) end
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

--- Gives a heap its `to_live`, `from_live` and `fixed`, and `each_cell(visit(closure, index))` for the cells that
--- have counterparts. Unless it `is_usual`, its engine is not like others, or won't be for long.
function engine_map.establish(base, is_usual)
  local start = starting_point(base)
  local nodes
  base.to_live, base.from_live = {}, {}
  if is_usual and route then nodes = follow_route(start) else route, nodes = explore(start) end
  map_nodes(base, nodes)
  base.to_live[base.require("scripting.library").ordered_next] = next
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
