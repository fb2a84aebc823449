-- Versions of the Lua heap, as deltas. A delta has, by node, the copy from `before` it and the one from `after` it; and
-- the sets of those nodes that were `born` in it and that `died`, which is to say that nothing led to them any more.
local scope = require "history.scope"
local watchlist = require "history.watchlist"

local store = {}

local TYPED, WORLD = scope.TYPED, scope.WORLD
local NODE_BYTES, BIRTH_BYTES, FIELD_BYTES = 200, 450, 44 -- about; a node that is born is itself kept alive

local rank_of, read = watchlist.rank, watchlist.read

local before, born, died -- of the delta that is under way

local function begin_delta()
  before, born, died = {}, {}, {}
  watchlist.work = { read = 0, nodes = 0, born = 0, fields = 0, bytes = 0 }
end

function store.reset()
  watchlist.reset()
  begin_delta()
  store.restless = setmetatable({}, { __mode = "k" }) -- the typed nodes that changed between two keyframes
end

-- A typed node that never changed has no versions, and is left as it is.
local function has_versions(node)
  return rank_of(node) ~= TYPED or store.restless[node]
end

local function size()
  local work = watchlist.work
  return work.nodes * NODE_BYTES + work.born * BIRTH_BYTES + work.fields * FIELD_BYTES + work.bytes
end

local function admit(node, copy)
  died[node] = nil
  if has_versions(node) and not before[node] then before[node], born[node] = copy, true end
end

local function bury(node, copy)
  if has_versions(node) then before[node], died[node] = before[node] or copy, copy end
end

-- `how` may have `is_keyframe`, `is_rerun`, `on_change` and `most_bytes`.
local function scan(how)
  local held, on_change = watchlist.held, how.on_change
  if not next(held) then scope.constants(watchlist.visit) end
  for _, node in ipairs(watchlist.dirty()) do
    local old, rank = held[node], rank_of(node)
    if rank == TYPED and how.is_keyframe then store.restless[node] = true end
    if rank ~= TYPED or store.restless[node] then
      before[node] = before[node] or old
    elseif how.is_rerun then
      watchlist.write(node, old)
    end
    held[node] = read(node) or old
    if on_change and rank == WORLD then on_change(node, old, held[node]) end
  end
  scope.roots(watchlist.visit)
  return watchlist.drain(function(node, copy)
    admit(node, copy)
    if on_change and rank_of(node) == WORLD then on_change(node, nil, copy) end
    return how.most_bytes and size() > how.most_bytes
  end)
end

--- Brings the copies up to date. It calls `on_change(node, old, new)` for each node of the world that may differ.
function store.scan(on_change)
  scan { on_change = on_change }
  watchlist.note(false)
end

--- As `scan`, after ticks that have run again. What they did to nodes that have no versions is undone.
function store.scan_after_rerun()
  scan { is_rerun = true }
  watchlist.note(false)
end

--- Watches a node that nothing may lead to, so that `move` undoes what is about to be done to it.
function store.watch(node)
  watchlist.visit(node, WORLD)
  watchlist.drain(admit)
end

--- Call between ticks.
function store.collect()
  watchlist.collect(admit, bury)
end

--- Ends a delta and gives it, with its `size` in bytes and the `work` that it took. Call watchlist.note soon.
--- Nil if it would be larger than `most_bytes`; the store is then of no more use until it is reset.
function store.cut(most_bytes)
  local is_first = not next(watchlist.held)
  if not scan { is_keyframe = true, most_bytes = most_bytes } then return nil end
  if is_first then watchlist.count_from_now() end
  local delta = { before = before, after = {}, born = born, died = died, size = size(), work = watchlist.work }
  for node in next, before do delta.after[node] = died[node] or watchlist.held[node] end
  begin_delta()
  return delta
end

--- Takes the heap from just after `deltas[from]`, and whatever has happened since, to just after `deltas[to]`.
--- Call it straight after a scan or a cut. A node that is not alive there is left as it is, if it can be.
function store.move(deltas, from, to)
  local wanted, held = before, watchlist.held
  for at = from, to + 1, -1 do
    local delta = deltas[at]
    for node, copy in next, delta.before do wanted[node] = not delta.born[node] and copy or nil end
  end
  for at = from + 1, to do
    local delta = deltas[at]
    for node, copy in next, delta.after do wanted[node] = (held[node] or not delta.died[node]) and copy or nil end
  end
  watchlist.stop_collecting()
  for node, copy in next, wanted do
    if held[node] ~= copy then watchlist.restore(node, copy) end
  end
  begin_delta()
  watchlist.drain(admit)
  watchlist.dirty()
  watchlist.note(false)
end

return store
