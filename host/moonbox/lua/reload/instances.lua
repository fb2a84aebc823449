-- The entities and components that lived as a reload began. There may be very many, so they are listed only on need.
local class = require "scripting.class"
local defaults = require "entities.defaults"
local heap = require "state.heap"
local hooks = require "entities.hooks"
local library = require "scripting.library"
local provenance = require "scripting.provenance"
local records = require "entities.records"
local state = require "core.state"
local tables = require "core.tables"

local instances = {}
instances.__index = instances

local next, get_metatable = next, debug.getmetatable

local DATA_DEPTH = 2 -- tables; what lies deeper may be shared, and so is walked once and not for each object
local SUBCLASSES = { subclasses = true } -- a class's weak set, which may have some that are gone
local NEVER_STARTED = { [records.ENTITY] = true, [records.families.shape] = true }

function instances.new()
  return setmetatable({ newest = state.created }, instances)
end

--- Their records, in order. Some may have been removed since the first call.
function instances:list()
  local function is_old(record) return record.order <= self.newest and record end
  self.records = self.records or tables.map(defaults.instances(), is_old)
  return self.records
end

local function count_by_class(list)
  local counts = {}
  for _, record in ipairs(list) do
    local owner = not record.removed_at and record.class
    while owner do counts[owner], owner = (counts[owner] or 0) + 1, rawget(owner, "super") end
  end
  return counts
end

--- A table of how many are of each class or its subclasses, counted when it is first asked about a class.
function instances:census()
  local counts
  return setmetatable({}, {
    __index = function(_, owner)
      counts = counts or class.is_class(owner) and count_by_class(self:list())
      return counts and counts[owner] or nil
    end,
  })
end

--- Calls `action(record)` for each whose class `applies`.
function instances:each(applies, action)
  local chosen = {}
  for owner in next, class.parts do chosen[owner] = applies(owner) or nil end
  for _, record in ipairs(next(chosen) and self:list() or {}) do
    if chosen[record.class] and not record.removed_at then action(record) end
  end
end

local function find_code()
  local objects, started = {}, {}
  local skipped = {} -- by an object's metatable: fetching each record from memory would double the time
  for object, record in next, state.records do
    if next(object) ~= nil and not heap.is_data(object, DATA_DEPTH) then objects[#objects + 1] = object end
    local meta = get_metatable(object)
    if not skipped[meta] then
      if record._started and not record.removed_at then started[#started + 1] = record end -- as in records.active
      if meta then skipped[meta] = NEVER_STARTED[record.family] end
    end
  end
  return { objects = objects, started = started }
end

--- The few that may hold a script's function, when this is first called: { objects: those with more in their fields
--- than plain data, started: the records that are at work }.
function instances:with_code()
  self.found = self.found or find_code()
  return self.found
end

-- The roots of the live world; and those of what it no longer has, but the collector has yet to take.
local function find_roots(self)
  local roots, leftovers = heap.live:roots(), {}
  local census, is_defined = self:census(), {}
  for _, subject in next, provenance.classes do is_defined[subject] = true end
  for subject in next, class.parts do
    table.insert((is_defined[subject] or census[subject]) and roots or leftovers, subject)
  end
  for _, object in ipairs(self:with_code().objects) do
    table.insert(state.records[object].removed_at and leftovers or roots, object)
  end
  return roots, leftovers
end

--- Swaps functions wherever the live world holds them: in classes, fields, locals, timers and listeners.
--- `closures` is closures.lua's, and knows what replaces each. Gives the set of the nodes that held one.
function instances:replace(closures)
  local function successor_of(value) return type(value) == "function" and closures:successor(value) or nil end
  local roots, leftovers = find_roots(self)
  for _, record in ipairs(self:with_code().started) do
    for key in next, records.SCRIPT_KEYS do
      local successor = successor_of(record[key])
      if successor then records.amend(record, function() record[key] = successor end) end
      roots[#roots + 1] = record[key] or nil
    end
  end

  local holders, owners, done = {}, {}, {}
  for subject, parts in next, class.parts do owners[parts.lookup] = subject end
  local function expand(node, visit)
    if done[node] or type(node) == "thread" and coroutine.status(node) ~= "suspended" then return end
    if owners[node] then return visit(owners[node]) end -- a lookup is worked out again afterwards
    if heap.is_engine(node) then return visit(library.coroutine_of(node) or false) end
    if class.parts[node] then visit(class.parts[node].statics) end
    local running = type(node) == "thread" and closures:check_coroutine(node)
    heap.follow(node, function(child)
      local successor = not (running and running[child]) and successor_of(child) or nil
      if successor then holders[node] = true end
      visit(successor or child)
      return successor
    end, class.parts[node] and SUBCLASSES)
  end
  done = select(2, heap.walk(roots, expand))
  local left = tables.copy(closures.left)
  heap.walk(leftovers, expand) -- an undo may bring one back, but the report is not about them
  closures.left = left
  return holders
end

local function is_own_hook(objects, name)
  for _, object in ipairs(objects) do
    if rawget(object, name) then return true end
  end
  return false
end

--- Calls a hook of each whose class `applies`.
function instances:call(name, applies)
  local is_heard = self.records ~= nil -- scripts may have run, and given an entity the hook
  for owner, parts in next, class.parts do
    is_heard = is_heard or (parts.lookup[name] or hooks.nothing) ~= hooks.nothing and applies(owner)
  end
  if not (is_heard or is_own_hook(self:with_code().objects, name)) then return end
  self:each(applies, function(record) hooks.call(record, name) end)
end

return instances
