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
local records = require "entities.records"
local state = require "core.state"
local timeline = require "history.timeline"
local travel = require "history.travel"

local TITLES = { "tick", "old", "new", "file", "line", "hook", "entity", "cause" }
local ABSENT = blame.ABSENT

-- The entity or the globals that lead to a table, and then the labels of heap.lua's edges; nil if none does.
local function path_to(subject)
  local roots, parents, labels = records.objects(records.living()), {}, {}
  table.insert(roots, 1, environment.globals)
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

local function value_of(subject, key)
  local record = state.records[subject]
  if not (record and record.class) then return (class.is_class(subject) and subject[key] or rawget(subject, key)) end
  if record.id and columns.read[key] and rawget(subject, key) == nil then return (columns.read[key](record)) end
  return columns.field(record, key)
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

-- What a tick made when it ran again is not the object that the next keyframe has.
local function is_twin(a, b)
  if type(a) ~= type(b) or records.find(records.ENTITY, a) then return false end
  if type(a) == "table" then return debug.getmetatable(a) ~= nil and debug.getmetatable(a) == debug.getmetatable(b) end
  return type(a) == "function" and heap.is_same_code(a, b)
end

local function differ(a, b)
  return a ~= ABSENT and b ~= ABSENT and not (deep.equal(a, b) or is_twin(a, b))
end

-- The changes in the ticks from a keyframe to `last`, oldest first; the value as they began, and as they ended.
local function search(index, last, subject, read)
  local changes, suspects = {}, {} -- by tick, a set of phases
  travel.visit(index)
  local from, first_value = state.tick + 1, read()
  local value, kept_first = first_value, deep.copy(first_value)
  local function note(phase, _, work, step)
    work(step)
    local _, now = playback.aside(read)
    if deep.equal(now, value) then return end
    value, suspects[state.tick] = now, suspects[state.tick] or {}
    suspects[state.tick][phase] = true
  end
  for tick = from, last do playback.tick(timeline.entries[tick], note) end
  local last_value = deep.copy(value)
  if not next(suspects) then return changes, kept_first, last_value end

  travel.visit(index)
  local watch = blame.watcher(subject, read, changes)
  for tick = from, last do
    local phases = suspects[tick]
    playback.tick(timeline.entries[tick], phases and function(phase, name, work, step)
      if phases[phase] then watch(name, work, step) else work(step) end
    end)
  end
  return changes, kept_first, last_value
end

local function warn_if_unknown(subject, key)
  local record = records.find(records.ENTITY, subject)
  if record and type(key) == "string" and value_of(subject, key) == nil then
    local suggestion = require("core.spelling").suggest(key, columns.names())
    host.warn(("%s has no %s.%s"):format(fault.show(subject), key, suggestion))
  end
end

return function(subject, key, most)
  local found, now, first = {}, state.tick, timeline.range()
  local function keep(change)
    if change.tick >= first and #found < most then found[#found + 1] = change end
  end
  local is_present = not travel.place
  local function work()
    local keyframes, read = timeline.keyframes, reader(subject, key)
    local newest = is_present and #keyframes or travel.place
    host.show_progress(0)
    local later -- the value at the next keyframe
    for index = newest, 1, -1 do
      local following = index < newest and keyframes[index + 1]
      local changes, start, ending = search(index, following and following.tick or now, subject,
        function() return read(index) end)
      if following and differ(ending, later) then keep(blame.between_ticks(following, key, ending, later)) end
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
  if not found[1] then warn_if_unknown(subject, key) end
  grids.titles_of[found] = TITLES
  return found
end
