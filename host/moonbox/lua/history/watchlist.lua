-- The nodes that history watches, each with a copy of what it held when it was last read.
--
-- A node is a table or a variable; a variable is a closure whose one upvalue it is. Each that scope.lua leads to is
-- watched. The host says which have been written to, so only those cost any Lua.
local host = require "core.host"
local packing = require "core.packing"
local scope = require "history.scope"
local state = require "core.state"

local watchlist = {}

local ENGINE, WORLD, OUTSIDE = scope.ENGINE, scope.WORLD, scope.OUTSIDE
local IS_NODE = { table = true, ["function"] = true, thread = true }
local META = {} -- the key in a copy of its table's metatable
local WEAK = { k = { __mode = "k" }, v = { __mode = "v" }, kv = { __mode = "kv" } }
local SHORT_STRING, MOST_UNPACKED = 40, 50000
local EPOCH = 4 -- more than any rank inside

local next, type, get_metatable, set_metatable = next, type, debug.getmetatable, debug.setmetatable

local held -- the copies, by node
local marks, epoch -- by node, its rank plus the epoch in which it was last reached; see `collect`
local variables, is_variable -- by debug.upvalueid; a set
local list, count, capacity, free -- the nodes, in a table with no hash part, which the host reads; its empty places
local queue, grey -- to follow: at once, being new or of a higher rank; and in time, being of an earlier epoch
local dropped -- kept alive until the host has seen that they are gone, or a new node might pass for one
local swept, admitted -- the place that `collect` has got to; how many nodes are new since it began

function watchlist.reset()
  held, marks, epoch = {}, setmetatable({}, WEAK.k), 0
  variables, is_variable = setmetatable({}, WEAK.v), setmetatable({}, WEAK.k)
  list, count, capacity, free, queue, grey, swept, admitted = {}, 0, 0, {}, {}, {}, nil, 0
  dropped = {}
  watchlist.held, watchlist.coroutines = held, setmetatable({}, WEAK.k)
  watchlist.work = { read = 0, nodes = 0, born = 0, fields = 0, bytes = 0 }
  host.reserve_nodes(0)
end

function watchlist.rank(node)
  return marks[node] % EPOCH
end

local function visit(node, rank)
  local mark = marks[node] or 0
  if mark >= epoch + rank or not IS_NODE[type(node)] then return end
  local is_known = mark % EPOCH >= rank
  marks[node] = rank == OUTSIDE and OUTSIDE or epoch + (is_known and mark % EPOCH or rank)
  if rank ~= OUTSIDE then table.insert(is_known and grey or queue, node) end
end
watchlist.visit = visit

local function variable_of(closure, index)
  local id = debug.upvalueid(closure, index)
  local variable, value = variables[id], nil
  if not variable then
    variable = function() return value end
    debug.upvaluejoin(variable, 1, closure, index)
    variables[id], is_variable[variable] = variable, true
  end
  return variable
end

-- Visits what a table's `contents` lead to, and puts them in `copy`, if there is one.
local function follow_table(node, contents, meta, copy)
  local own, lowered, lower = scope.of_table(node, meta)
  if own == OUTSIDE then return visit(node, OUTSIDE) end
  local rank, mode = own or marks[node] % EPOCH, meta and rawget(meta, "__mode")
  local follows_keys, follows_values = not WEAK[mode] or mode == "v", not WEAK[mode] or mode == "k"
  local least, fields, bytes = epoch + rank, 0, 0
  marks[node] = least
  for key, value in next, contents do
    if copy then copy[key], fields = value, fields + 1 end
    local lua_type = type(value)
    if lua_type == "string" then
      if #value > SHORT_STRING then bytes = bytes + #value end
    elseif IS_NODE[lua_type] and follows_values and (marks[value] or 0) < least and not rawequal(key, META) then
      visit(value, lowered and lowered[key] and lower or rank)
    end
    if IS_NODE[type(key)] and follows_keys and not rawequal(key, META) then visit(key, rank) end
  end
  if meta then
    visit(meta, lowered and ENGINE or rank)
    local first, second = scope.companions(node)
    if first then visit(first, WORLD) end
    if second then visit(second, WORLD) end
  end
  if not copy then return nil end
  local work = watchlist.work
  work.fields, work.bytes, copy[META] = work.fields + fields, work.bytes + bytes, meta
  return setmetatable(copy, WEAK[mode])
end

--- Gives a copy of what a node holds now, and visits what that leads to. Nil for one that is outside.
function watchlist.read(node)
  local work = watchlist.work
  work.nodes = work.nodes + 1
  if is_variable[node] then
    local value = node()
    if value then visit(value, marks[node] % EPOCH) end
    if type(value) == "string" then work.bytes = work.bytes + #value end
    return { value }
  elseif scope.MOTION[node] then
    work.fields = work.fields + state.slot_count // 2
    if state.slot_count > MOST_UNPACKED then return table.move(node, 1, state.slot_count, 1, {}) end
    return { table.unpack(node, 1, state.slot_count) } -- which is made at its size
  end
  -- A table that grows is built anew, so one for named fields starts with room for some.
  local copy = type((next(node))) == "string" and { a = nil, b = nil, c = nil, d = nil } or {}
  return follow_table(node, node, get_metatable(node), copy)
end

function watchlist.write(node, copy)
  if is_variable[node] then return debug.setupvalue(node, 1, copy[1]) end
  set_metatable(node, nil) -- so that plain assignments, which are quicker than rawset, call nothing
  if not scope.SHARED[node] then
    for key in next, node do
      if copy[key] == nil then node[key] = nil end
    end
  end
  for key, value in next, copy do
    if not rawequal(key, META) then node[key] = value end
  end
  set_metatable(node, copy[META])
end

local function grow()
  local former = list
  list, capacity = {}, math.max(2 * capacity, 1 << 15)
  for index = 1, capacity do list[index] = former[index] or false end
  host.reserve_nodes(capacity)
end

local function enlist(node, copy)
  if not free[1] then
    if count == capacity then grow() end
    count, free[1] = count + 1, count + 1
  end
  list[table.remove(free)], held[node], admitted = node, copy, admitted + 1
end

--- Makes a node hold a copy, and watches it. Call `drain` next.
function watchlist.restore(node, copy)
  watchlist.write(node, copy)
  if held[node] then held[node] = copy else enlist(node, copy) end
  marks[node], queue[#queue + 1] = marks[node] or epoch + ENGINE, node
end

local function follow(node, on_new)
  local copy = held[node]
  if type(node) == "thread" then
    watchlist.coroutines[node] = true
  elseif type(node) == "function" and not is_variable[node] then
    local rank = scope.of_upvalues(node, marks[node] % EPOCH)
    for index = 1, rank and debug.getinfo(node, "u").nups or 0 do visit(variable_of(node, index), rank) end
  elseif not copy then
    copy = watchlist.read(node)
    if not copy then return end
    enlist(node, copy)
    watchlist.work.born = watchlist.work.born + 1
    on_new(node, copy)
  elseif is_variable[node] then
    if copy[1] then visit(copy[1], marks[node] % EPOCH) end
  elseif not scope.MOTION[node] then
    follow_table(node, copy, copy[META])
  end
end

--- Follows what has been visited, and calls `on_new(node, copy)` for each that was not watched. Gives whether it got
--- to the end, and `on_new` never gave true.
function watchlist.drain(on_new)
  local is_stopped
  local function tell(...) is_stopped = on_new(...) end
  while queue[1] and not is_stopped do follow(table.remove(queue), tell) end
  return not is_stopped
end

--- The nodes that may have been written to since the last time.
function watchlist.dirty()
  local packed, fields, nodes = "", 0, {}
  if count > 0 then packed, fields = host.dirty_nodes(("%p"):format(list), count) end
  watchlist.work.read, dropped = fields, {}
  for _, index in packing.rows(packed, 1) do nodes[#nodes + 1] = list[index] or nil end
  return nodes
end

--- Call a tick ahead of `dirty`, most of whose time would be spent waiting for memory that has left the caches.
function watchlist.prepare()
  host.compare_nodes(("%p"):format(list), count)
end

--- Has the host take a copy of the nodes that are new to it. `is_late` unless nothing has run since `dirty`.
function watchlist.note(is_late)
  if count > 0 then host.note_nodes(("%p"):format(list), count, is_late) end
end

--- Call when nodes have been restored, which a `collect` that is under way would not allow for.
function watchlist.stop_collecting()
  swept = nil
end

--- Does a tick's share of a mark and sweep, over the copies. The deltas keep dead nodes alive, so without it the list
--- would grow with all that a minute has made. A node that is dropped too soon is found again by way of the one that
--- was written to. It calls `on_gone(node, copy)` for each that is dropped.
function watchlist.collect(on_new, on_gone)
  if not swept then
    if admitted < 500 + count // 4 then return end
    epoch, swept, admitted, grey = epoch + EPOCH, 0, 0, {}
    scope.roots(visit)
  end
  local share = 100 + count // 200
  if grey[1] or queue[1] then
    watchlist.drain(on_new)
    for _ = 1, share do
      if grey[1] then follow(table.remove(grey), on_new) end
    end
    return
  end
  for index = swept + 1, math.min(swept + 4 * share, count) do
    local node = list[index]
    if node and marks[node] < epoch then
      on_gone(node, held[node])
      list[index], free[#free + 1], held[node], marks[node] = false, index, nil, nil
      table.insert(dropped, node)
    end
  end
  swept = swept + 4 * share < count and swept + 4 * share or nil
end

--- Call after the first scan, which is no reason to collect.
function watchlist.count_from_now()
  admitted = 0
end

return watchlist
