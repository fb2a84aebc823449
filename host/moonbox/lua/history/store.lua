-- Versions of the Lua heap that share all that has not changed.
--
-- A node is a table or a variable; a variable is a closure whose one upvalue it is. Each node that scope.lua leads to
-- is watched, and has a copy of what it held at the last scan. A scan asks the host which nodes have been written to,
-- so only those cost any Lua. Nothing here keeps a node alive but a delta.
local host = require "core.host"
local packing = require "core.packing"
local scope = require "history.scope"
local state = require "core.state"
local tables = require "core.tables"

local store = {}

local TYPED, ENGINE, WORLD, OUTSIDE = scope.TYPED, scope.ENGINE, scope.WORLD, scope.OUTSIDE
local IS_NODE = { table = true, ["function"] = true, thread = true }
local META = {} -- the key in a copy of its table's metatable
local WEAK = { k = { __mode = "k" }, v = { __mode = "v" }, kv = { __mode = "kv" } }
local MOST_UNPACKED = 50000
local NODE_BYTES, FIELD_BYTES, SHORT_STRING = 160, 36, 40 -- about; a new node counts twice, since it is kept alive

local next, type, get_metatable, set_metatable = next, type, debug.getmetatable, debug.setmetatable

local function weak(mode)
  return setmetatable({}, WEAK[mode])
end

local ranks, held, variables, variables_of
local watched, count, capacity -- a list with no hash part, which the host reads
local settled, unsettled -- see `settle`
local queue, queued
local before, born -- by node, the copy that it had at the last cut, and whether it is newer than that
local cost

local function begin_delta()
  before, born, cost = {}, {}, { read = 0, nodes = 0, born = 0, fields = 0, bytes = 0 }
end

function store.reset()
  ranks, held, variables, variables_of = weak "k", weak "k", weak "v", weak "k"
  watched, count, capacity, queue, queued = weak "v", 0, 0, {}, 0
  settled, unsettled = { weak "k", weak "k", weak "k" }, 0
  host.forget_nodes(0)
  begin_delta()
  store.restless = weak "k" -- the TYPED nodes that have versions, since they changed between two keyframes
  store.coroutines = weak "k"
end
store.reset()

local function visit(node, rank)
  if (ranks[node] or 0) >= rank or not IS_NODE[type(node)] then return end
  ranks[node], store.restless[node] = rank, nil
  if rank ~= OUTSIDE then queued, queue[queued + 1] = queued + 1, node end
end

local function copy_table(node, meta, rank, lowered, lower)
  local mode = meta and rawget(meta, "__mode")
  local weakness, fields = WEAK[mode], 0
  local follows_keys, follows_values = not weakness or mode == "v", not weakness or mode == "k"
  -- A table that grows is built anew, so one for named fields starts with room for some.
  local copy = type((next(node))) == "string" and { a = nil, b = nil, c = nil, d = nil, e = nil } or {}
  if weakness then setmetatable(copy, weakness) end
  for key, value in next, node do
    copy[key], fields = value, fields + 1
    local lua_type = type(value)
    if lua_type == "string" then
      if #value > SHORT_STRING then cost.bytes = cost.bytes + #value end
    elseif IS_NODE[lua_type] and follows_values and (ranks[value] or 0) < rank then
      visit(value, lowered and lowered[key] and lower or rank)
    end
    if IS_NODE[type(key)] and follows_keys then visit(key, rank) end
  end
  if meta then
    copy[META] = meta
    visit(meta, lowered and ENGINE or rank)
    local first, second = scope.companions(node)
    if first then visit(first, WORLD) end
    if second then visit(second, WORLD) end
  end
  cost.fields = cost.fields + fields
  return copy
end

-- Gives a copy of a node, and visits what that leads to.
local function read(node)
  cost.nodes = cost.nodes + 1
  if type(node) == "function" then
    local value = node()
    if value then visit(value, ranks[node]) end
    return { value }
  end
  if scope.MOTION[node] then
    cost.fields = cost.fields + state.slot_count // 2
    if state.slot_count > MOST_UNPACKED then return table.move(node, 1, state.slot_count, 1, {}) end
    return { table.unpack(node, 1, state.slot_count) } -- which is made at its size
  end
  local meta = get_metatable(node)
  local own, lowered, lower = scope.of_table(node, meta)
  if own then ranks[node] = own end
  return own ~= OUTSIDE and copy_table(node, meta, ranks[node], lowered, lower) or nil
end

local function variable_of(closure, index)
  local id = debug.upvalueid(closure, index)
  local variable, value = variables[id], nil
  if not variable then
    variable = function() return value end
    debug.upvaluejoin(variable, 1, closure, index)
    variables[id], variables_of[variable] = variable, false
  end
  return variable
end

local function follow_closure(closure)
  local rank, own = scope.of_upvalues(closure, ranks[closure]), {}
  for index = 1, rank and debug.getinfo(closure, "u").nups or 0 do
    own[index] = variable_of(closure, index)
    visit(own[index], rank)
  end
  variables_of[closure] = own
end

-- Leaves out the nodes that have been collected.
local function make_room()
  local former, last = watched, count
  watched, count = {}, 0
  for index = 1, last do
    local node = former[index]
    if node then count, watched[count + 1] = count + 1, node end
  end
  capacity = 1024
  while capacity < 2 * count do capacity = 2 * capacity end
  for index = count + 1, capacity do watched[index] = false end
  setmetatable(watched, WEAK.v)
  host.forget_nodes(capacity)
end

-- The collector walks all of a weak table once any of it has been written to. So each of these is a small one, over
-- a large one that is written to only here.
local function settle()
  for index, recent in ipairs { ranks, held, variables_of } do
    settled[index] = tables.copy(recent, settled[index])
  end
  local function over(index) return setmetatable({}, { __mode = "k", __index = settled[index] }) end
  ranks, held, variables_of, unsettled = over(1), over(2), over(3), 0
end

local function drain(on_change, most_bytes)
  while queued > 0 and store.size() <= most_bytes do
    local node = queue[queued]
    queued, queue[queued] = queued - 1, nil
    if type(node) == "thread" then
      store.coroutines[node] = true
    elseif type(node) == "function" and variables_of[node] ~= false then
      follow_closure(node)
    else
      local copy = read(node)
      if copy and not held[node] then
        if count == capacity then make_room() end
        count, watched[count + 1], unsettled = count + 1, node, unsettled + 1
        held[node], before[node], born[node], cost.born = copy, copy, true, cost.born + 1
        if on_change and ranks[node] == WORLD then on_change(node, nil, copy) end
      end
    end
  end
end

--- Roughly how many bytes have been copied since the last cut.
function store.size()
  return (cost.nodes + cost.born) * NODE_BYTES + cost.fields * FIELD_BYTES + cost.bytes
end

-- The indexes of the nodes that may have been written to, packed.
local function look()
  if count == 0 then return "" end
  local indexes, fields = host.dirty_nodes(("%p"):format(watched), count)
  cost.read = fields
  return indexes
end

--- Has the host take a copy of the nodes that are new to it. `is_late` unless nothing has run since the last scan.
function store.note(is_late)
  host.note_nodes(("%p"):format(watched), count, is_late)
end

local function scan(is_keyframe, on_change, most_bytes, is_unheard)
  for _, index in packing.rows(look(), 1) do
    local node = watched[index]
    local is_undone = is_unheard and ranks[node] == TYPED and not store.restless[node]
    local copy = node and not is_undone and read(node)
    if is_undone then store.write(node, held[node]) end
    if copy then
      local rank = ranks[node]
      if rank == TYPED and is_keyframe then store.restless[node] = true end
      if rank ~= TYPED or store.restless[node] then before[node] = before[node] or held[node] end
      if on_change and rank == WORLD then on_change(node, held[node], copy) end
      held[node] = copy
    end
  end
  if count == 0 then scope.constants(visit) end
  scope.roots(visit)
  drain(on_change, most_bytes)
  if unsettled > count // 4 then settle() end
end

--- Brings the copies up to date. It calls `on_change(node, old, new)` for each node of the world that may differ.
function store.scan(on_change)
  scan(false, on_change, math.huge)
  store.note(false)
end

--- As `scan`, after ticks that have run again. What they did to typed tables that have no versions is undone.
function store.scan_unheard()
  scan(false, nil, math.huge, true)
  store.note(false)
end

--- Watches a node that nothing may lead to, so that `move` undoes what is about to be done to it.
function store.watch(node)
  if held[node] then return end
  visit(node, WORLD)
  drain(nil, math.huge)
end

--- Gives a delta: what has changed since the last, with its `size` in bytes and the `cost` of finding that out.
--- Nil if it would take more than `most_bytes`; the store is then of no more use until it is reset. Call `note` soon.
function store.cut(most_bytes)
  scan(true, nil, most_bytes)
  if queued > 0 then return nil end
  local delta = { before = before, born = born, after = {}, size = store.size(), cost = cost }
  for node in next, before do delta.after[node] = held[node] end
  begin_delta()
  return delta
end

--- What a node holds now, for `write`.
store.copy = read

function store.write(node, copy)
  if type(node) == "function" then return debug.setupvalue(node, 1, copy[1]) end
  set_metatable(node, nil) -- so that plain assignments, which are quicker than rawset, call nothing
  if not (scope.SHARED[node]) then
    for key in next, node do
      if copy[key] == nil then node[key] = nil end
    end
  end
  for key, value in next, copy do
    if not rawequal(key, META) then node[key] = value end
  end
  set_metatable(node, copy[META])
end

--- Takes the heap from just after `deltas[from]`, and whatever has happened since, to just after `deltas[to]`.
--- Call it straight after a scan or a cut. A node that did not exist yet is left as it is.
function store.move(deltas, from, to)
  local wanted = before
  for at = from, to + 1, -1 do
    local delta = deltas[at]
    for node, copy in next, delta.before do wanted[node] = not delta.born[node] and copy or nil end
  end
  for at = from + 1, to do
    for node, copy in next, deltas[at].after do wanted[node] = copy end
  end
  for node, copy in next, wanted do
    if held[node] ~= copy and (ranks[node] ~= TYPED or store.restless[node]) then
      store.write(node, copy)
      held[node] = copy
    end
  end
  begin_delta()
  look()
  store.note(false)
end

return store
