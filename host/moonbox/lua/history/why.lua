-- Finds what changed a value. The ticks run again, newest keyframe first, and the value is read after each phase.
-- Those that changed it then run once more, watched by blame.lua.
local blame = require "history.blame"
local class = require "scripting.class"
local columns = require "query.columns"
local deep = require "scripting.deep"
local environment = require "scripting.environment"
local fault = require "core.fault"
local grids = require "query.grids"
local guard = require "core.guard"
local heap = require "state.heap"
local host = require "core.host"
local playback = require "history.playback"
local plots = require "editor.plots"
local readings = require "history.readings"
local records = require "entities.records"
local state = require "core.state"
local tables = require "core.tables"
local timeline = require "history.timeline"
local travel = require "history.travel"

local TITLES = { "tick", "old", "new", "file", "line", "hook", "entity", "cause" }
local ABSENT = blame.ABSENT
local OPAQUE = "Changes inside this table are not listed, since it is weak, has over %d entries, or has tables or "
  .. "functions as keys. Ask about one of its entries."
local PATIENCE = 20 -- millions of instructions, for one call of a script's function

local globals = environment.globals

-- The entity or the globals that lead to a table, and then the labels of heap.lua's edges; nil if none does.
local function path_to(subject)
  local roots, parents, labels = records.objects(records.living()), {}, {}
  table.insert(roots, 1, globals)
  for _, root in ipairs(roots) do parents[root] = false end
  heap.walk(roots, function(node, visit)
    if parents[subject] ~= nil or type(node) == "thread" or heap.is_engine(node) or class.is_class(node) then return end
    local function meet(child, label)
      if label == nil or label == heap.METATABLE or parents[child] ~= nil then return end
      parents[child], labels[child] = node, label
      visit(child)
    end
    heap.follow(node, meet)
    if state.records[node] then meet(state.records[node], records) end
  end)
  local path, node = {}, subject
  while parents[node] do
    table.insert(path, 1, labels[node])
    node = parents[node]
  end
  return parents[node] == false and node or nil, path
end

local function follow(node, path)
  for _, label in ipairs(path) do
    if type(node) ~= "table" and type(node) ~= "function" then return nil end
    if label == records then node = state.records[node] else node = heap.child(node, label) end
  end
  return type(node) == "table" and node or nil
end

local function exists(object)
  local record = records.find(records.ENTITY, object)
  return not record or state.by_id[record.id] == record or record.removed_at ~= -1 and record.order <= state.created
end

local function index_of(subject, key)
  return subject[key]
end

-- Several values count as a list.
local function as_one(ok, ...)
  if not ok then error(..., 0) end
  if select("#", ...) > 1 then return { ... } end
  return (...)
end

local function value_of(subject, key)
  if key == nil then return as_one(plots.look(PATIENCE, "Why", subject)) end
  local record = state.records[subject]
  if not (record and record.class) then
    local value = rawget(subject, key)
    if value ~= nil or rawequal(subject, globals) or not debug.getmetatable(subject) then return value end
    return as_one(plots.look(PATIENCE, "Why", index_of, subject, key))
  end
  if record.id and columns.read[key] and rawget(subject, key) == nil then return (columns.read[key](record)) end
  return columns.field(record, key)
end

local function is_missing(name)
  return rawget(globals, name) == nil and not environment.typed[name]
end

-- As `reader`. A global that was typed later, such as a name for an entity, is lent to the ticks that had none.
local function caller(callee)
  local typed = {}
  for name in next, environment.typed do typed[name] = rawget(globals, name) end
  return function()
    local lent = tables.filter(typed, is_missing)
    for name, value in next, lent do rawset(globals, name, value) end
    local ok, value = pcall(value_of, callee)
    for name in next, lent do rawset(globals, name, nil) end
    if ok then return value end
    return ABSENT
  end
end

-- Gives a function that reads the value, where the world was run from the keyframe of some index. A table that is
-- newer than that is made anew as the ticks run, and is found by the way that leads to it.
local function reader(subject, key)
  local birth, root, path = 0, subject, {}
  for index, keyframe in ipairs(timeline.keyframes) do
    if keyframe.born[subject] then birth = index end
  end
  if not records.find(records.ENTITY, subject) then root, path = path_to(subject) end
  return function(index)
    local holder = subject
    if index < birth or rawequal(root, subject) then holder = root and exists(root) and follow(root, path) end
    if not holder then return ABSENT end
    local ok, value = pcall(value_of, holder, key)
    if ok then return value end
    return ABSENT
  end
end

local function differ(a, b)
  return a ~= ABSENT and b ~= ABSENT and readings.differ(a, b)
end

-- Without those that the engine made and undid in one tick, as it does while it works out whether a body is grounded.
local function lasting(changes)
  local kept = {}
  for _, change in ipairs(changes) do
    local former = kept[#kept]
    local is_undone = former and former.tick == change.tick and not (former.file or change.file)
      and deep.equal(former.old, change.new)
    if is_undone then kept[#kept] = nil else kept[#kept + 1] = change end
  end
  return kept
end

-- The changes in the ticks from a keyframe to `last`, oldest first; the value as they began, and as they ended.
local function search(index, last, subject, read)
  local changes, suspects = {}, {} -- by tick, a set of phases
  travel.visit(index)
  local from, value = state.tick + 1, readings.keep(read())
  local first_value = value
  local function note(phase, _, work, step)
    work(step)
    local _, now = playback.aside(read)
    if readings.is_still(now, value) then return end
    value, suspects[state.tick] = readings.keep(now), suspects[state.tick] or {}
    suspects[state.tick][phase] = true
  end
  for tick = from, last do playback.tick(timeline.entries[tick], note) end
  if not next(suspects) then return changes, first_value, value end

  travel.visit(index)
  local watch = blame.watcher(subject, read, changes)
  for tick = from, last do
    local phases = suspects[tick]
    playback.tick(timeline.entries[tick], phases and function(phase, name, work, step)
      if phases[phase] then watch(name, work, step) else work(step) end
    end)
  end
  return lasting(changes), first_value, value
end

local function warn_of_nothing(subject, key)
  local suggest = require("core.spelling").suggest
  if records.find(records.ENTITY, subject) then
    host.warn(("%s has no %s.%s"):format(fault.show(subject), key, suggest(key, columns.names())))
  elseif rawequal(subject, globals) then
    host.warn(("There is no global %s.%s For a file's local, ask about a call that gives it, as in :why Score.Get()")
      :format(key, suggest(key, globals)))
  else
    host.warn(("That table has no %s.%s"):format(key, suggest(key, subject)))
  end
end

return function(subject, key, most)
  local found, now, first = {}, state.tick, timeline.range()
  local function keep(change)
    if change.tick >= first and #found < most then found[#found + 1] = change end
  end
  local is_present, value = not travel.place, value_of(subject, key)
  local function work()
    local keyframes, read = timeline.keyframes, key == nil and caller(subject) or reader(subject, key)
    local newest = is_present and #keyframes or travel.place
    host.show_progress(0)
    local later -- the value at the next keyframe
    for index = newest, 1, -1 do
      local following = index < newest and keyframes[index + 1]
      local changes, start, ending = search(index, following and following.tick or now, subject,
        function() return read(index) end)
      if following and differ(ending, later) then
        keep(blame.between_ticks(following, key, deep.copy(ending), deep.copy(later)))
      end
      for at = #changes, 1, -1 do keep(changes[at]) end
      if #found == most or keyframes[index].tick < first then return end
      later = start
      host.show_progress((now + 1 - keyframes[index].tick) / (now + 1 - first))
      guard.release()
      guard.check()
      guard.hold()
    end
  end
  if timeline.last then travel.excursion(work) end
  if not found[1] and value == nil and type(key) == "string" then warn_of_nothing(subject, key) end
  if readings.is_opaque(value) then host.warn(OPAQUE:format(readings.MOST_ENTRIES)) end
  grids.titles_of[found] = TITLES
  return found
end
