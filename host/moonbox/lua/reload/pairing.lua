-- Pairs the old run's tables, functions and cells with another engine's, by the way that leads to each.
local engine_map = require "reload.engine_map"
local buckets = require "reload.buckets"
local heap = require "state.heap"
local items = require "reload.items"
local lists = require "reload.lists"
local ordered = require "core.ordered"
local sources = require "core.sources"
local tables = require "core.tables"

local pairing = {}

-- What is tried first. A shared node waits, since one of its parents may hold another by now; and longer where that
-- parent's has other values. The items of a list and the keys of a table are told apart by what they hold, so they wait
-- until more of that is paired.
local SURE, LISTS, SHARED, SHARED_UNLIKE, KEYS, DOUBTFUL = 1, 2, 3, 4, 5, 6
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
  if not (old.sources.texts[file] and new.sources.texts[other_file]) then -- the engine's, or from `load`
    return (heap.is_engine(a) or string.dump(a) == string.dump(b)) and pairing.same_code(old, new, a, b)
  end
  local line = old.provenance.line_id(file, first.linedefined)
  if line == new.provenance.line_id(other_file, second.linedefined) and file == other_file then return SURE end
  return old.sources.texts[file] ~= new.sources.texts[file] and DOUBTFUL
end

-- Nodes are passed over, as keys and as values.
local function has_same_values(old, node, candidate)
  local balance = 0
  for key, value in next, node do
    if not (old:kind(key) or old:kind(value) or rawequal(value, rawget(candidate, key))) then return false end
    balance = balance + 1
  end
  for _ in next, candidate do balance = balance - 1 end
  return balance == 0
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

--- Extends `map`, from the nodes of the old run to those of `other`, along their edges. `judge` compares two
--- functions. `reserved` has the nodes of `other` that belong to its base.
function pairing.extend(compared, other, map, reserved, judge)
  local old = compared.old
  local taken, queues, heads = engine_map.layer(reserved), { {}, {}, {}, {}, {}, {} }, { 1, 1, 1, 1, 1, 1 }
  for _, node in next, map do taken[node] = true end
  local matcher = items.matcher(old, other, map, taken)
  local holders = {} -- by a key that has no pair yet: the tables whose values wait for it

  local is_alike = tables.memo(function(node) -- by a shared table, and then by a candidate
    return tables.memo(function(candidate) return has_same_values(old, node, candidate) end)
  end)

  local function is_open(node)
    return old.places[node] and not map[node]
  end

  local function propose(node, candidate, is_sure)
    local kind = is_open(node) and old:kind(node)
    if not BY_PATH[kind] or kind ~= other:kind(candidate) then return end
    local rank = kind ~= "function" and SURE or judge(old, other, node, candidate)
    if not rank then return end
    local is_shared = old.shared[node] or other.shared and other.shared[candidate]
    if is_shared and not is_sure then
      local is_unlike = kind == "table" and other ~= heap.live and not is_alike[node][candidate]
      rank = math.max(rank, is_unlike and SHARED_UNLIKE or SHARED)
    end
    table.insert(queues[rank], { node, candidate })
  end

  -- A bucket is known by its number alone, and not as a key in a set of buckets.
  local function propose_key(node, candidate, is_sure)
    if not (old.shared[node] and buckets.members_of(old, node)) then propose(node, candidate, is_sure) end
  end

  local function follow(node)
    local edges, open, has_items, has_keys = old:edges(node), {}, false, false
    for key, child in next, edges do
      if is_open(key) then
        has_keys = true
        table.insert(tables.within(holders, key), node)
      elseif is_open(child) then
        open[key], has_items = true, has_items or lists.is_index(key)
      end
    end
    if has_keys then table.insert(queues[KEYS], node) end
    if not next(open) then return end
    local is_list = has_items and old:kind(node) == "table" and compared:is_list(old, node)
      and (other == heap.live or compared:is_list(other, map[node]))
    if is_list then table.insert(queues[LISTS], node) end
    local other_edges = other:edges(map[node])
    for _, key in ipairs(ordered.keys(open)) do
      local other_key = not rawequal(key, heap.METATABLE) and map[key] or key
      if not (is_list and lists.is_index(key)) then propose(edges[key], rawget(other_edges, other_key)) end
    end
  end

  local function accept(node, candidate)
    if map[node] or taken[candidate] then return end
    map[node], taken[candidate] = candidate, true
    follow(node)
    for _, holder in ipairs(holders[node] or {}) do propose(rawget(holder, node), rawget(map[holder], candidate)) end
  end

  local function drain()
    local rank = SURE
    while rank <= DOUBTFUL do
      local entry = queues[rank][heads[rank]]
      if entry then
        queues[rank][heads[rank]], heads[rank] = false, heads[rank] + 1
        if rank == LISTS then
          matcher:match_lists(entry, map[entry], propose)
        elseif rank == KEYS then
          matcher:match_keys(entry, map[entry], propose_key)
        else
          accept(entry[1], entry[2])
        end
      end
      rank = entry and SURE or rank + 1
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
