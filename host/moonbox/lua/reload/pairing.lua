-- Pairs the old run's tables, functions and cells with another engine's, by the way that leads to each.
local engine_map = require "reload.engine_map"
local heap = require "state.heap"
local ordered = require "core.ordered"
local sources = require "core.sources"

local pairing = {}

local SURE, SHARED, DOUBTFUL = 1, 2, 3 -- a shared node waits, since one of its parents may hold another by now
local BY_PATH = { table = true, ["function"] = true, cell = true, thread = true }

local function script_of(defined)
  return defined.source:match("^@(.*)")
end

--- A function is the live one if it is the same code.
function pairing.same_code(_, _, a, b)
  return heap.is_same_code(a, b) and SURE
end

--- A function is the new run's if it begins on the same line, wherever that has moved; or else, perhaps, by its place.
function pairing.same_line(old, new, a, b)
  local first, second = debug.getinfo(a, "S"), debug.getinfo(b, "S")
  local file, other_file = script_of(first), script_of(second)
  if not (file and other_file) then return pairing.same_code(old, new, a, b) end
  local line = old.provenance.line_id(file, first.linedefined)
  if line == new.provenance.line_id(other_file, second.linedefined) and file == other_file then return SURE end
  return old.sources.texts[file] ~= new.sources.texts[file] and DOUBTFUL
end

local function lone_cells(run, is_paired)
  local by_name = {}
  for _, node in ipairs(run.nodes) do
    if run:kind(node) == "cell" and sources.script(node.source) then
      local key = node.source .. " " .. node.name
      by_name[key] = by_name[key] == nil and not is_paired[node] and node
    end
  end
  return by_name
end

--- Extends `map`, from the nodes of `old` to those of `other`, along their edges. `judge` compares two functions.
--- `reserved` has the nodes of `other` that belong to its base.
function pairing.extend(old, other, map, reserved, judge)
  local taken, queues, heads = engine_map.layer(reserved), { {}, {}, {} }, { 1, 1, 1 }
  for _, node in next, map do taken[node] = true end

  local function propose(node, candidate)
    local kind = old:kind(node)
    if not BY_PATH[kind] or kind ~= other:kind(candidate) then return end
    local rank = kind ~= "function" and SURE or judge(old, other, node, candidate)
    if rank then table.insert(queues[math.max(rank, old.shared[node] and SHARED or SURE)], { node, candidate }) end
  end

  local function follow(node)
    local edges, open = old:edges(node), {}
    for key, child in next, edges do open[key] = old.places[child] and not map[child] or nil end
    if not next(open) then return end
    local other_edges = other:edges(map[node])
    for _, key in ipairs(ordered.keys(open)) do
      propose(edges[key], rawget(other_edges, key ~= heap.METATABLE and map[key] or key))
    end
  end

  local function drain()
    local rank = SURE
    while rank <= DOUBTFUL do
      local pair = queues[rank][heads[rank]]
      if pair then
        heads[rank], rank = heads[rank] + 1, SURE
        if not map[pair[1]] and not taken[pair[2]] then
          map[pair[1]], taken[pair[2]] = pair[2], true
          follow(pair[1])
        end
      else
        rank = rank + 1
      end
    end
  end

  for _, node in ipairs(old.nodes) do
    if map[node] then follow(node) end
  end
  drain()
  if not other.nodes then return end

  -- A file's local that only other functions use now is still the same local.
  local before, after = lone_cells(old, map), lone_cells(other, taken)
  for _, key in ipairs(ordered.keys(before)) do
    if before[key] and after[key] then propose(before[key], after[key]) end
  end
  drain()
end

return pairing
