-- Calls scripts' hooks. An error suspends that hook of that entity, and stops nothing else.
local changes = require "entities.changes"
local class = require "scripting.class"
local errors = require "scripting.errors"
local fault = require "core.fault"
local guard = require "core.guard"
local hearing = require "entities.hearing"
local library = require "scripting.library"
local pausing = require "entities.pausing"
local profiler = require "core.profiler"
local role = require "core.role"
local roster = require "core.roster"
local sampling = require "entities.sampling"
local state = require "core.state"
local tables = require "core.tables"

local hooks = {}

hooks.NAMES = {
  "OnSpawn", "Think", "OnRemove", "OnCollisionBegin", "OnCollisionStay", "OnCollisionEnd", "HandleMessage", "Draw",
  "OnReload", "OnLoad",
}

local IS_HOOK = tables.set(hooks.NAMES)
local NONE = {}

local function nothing() end -- each hook of a base class, there for `super` to find

local rosters = { Think = roster.new(), Draw = roster.new() } -- of the spawned entities that have that hook
local enlisted_version -- the class.version that the rosters are right for
local enlisted_hooks = setmetatable({}, { __mode = "k" }) -- which hooks each class had then
local all_hear = false
local suspended = setmetatable({}, { __mode = "k" }) -- error reports by hook name, by record

hooks.nothing, hooks.suspended = nothing, suspended

-- Whether a hook is suspended, or runs on the server, as those of a shared entity and of all that it owns do.
local function is_barred(record, name)
  if suspended[record] and suspended[record][name] then return true end
  if not role.is_joiner then return false end
  while record.owner do record = record.owner end
  return record.remote and name ~= "Draw"
end

local function find(record, name)
  local hook = record.object[name]
  if hook and hook ~= nothing and not is_barred(record, name) then return hook end
end

local function has(record, name)
  if find(record, name) then return true end
  local components = record.components
  for index = 1, components and #components or 0 do
    if find(components[index], name) then return true end
  end
  return false
end

-- The table of its class's methods, if an entity's hooks are those and no others.
local function class_hooks(record)
  local entity, lookup = record.object, class.parts[record.class].lookup
  if record.components or record.remote or suspended[record] or debug.getmetatable(entity) ~= lookup then return nil end
  for key in next, entity do
    if IS_HOOK[key] then return nil end
  end
  return lookup
end

-- An entity with no components has a shortcut: a table that gives its hook, and itself.
local function enlist_in(name, record, lookup)
  if lookup then return rosters[name]:set(record, lookup[name] ~= nothing and lookup[name], lookup, record.object) end
  rosters[name]:set(record, has(record, name), record.object, not record.components and record.object)
end

--- Call when an entity has been spawned or removed, or it or a component has other hooks.
function hooks.enlist(record)
  if not record.spawned then return end
  if record.removed_at then
    rosters.Think:set(record, false)
    return rosters.Draw:set(record, false)
  end
  if enlisted_version ~= class.version then enlisted_version = nil end -- the classes may yet change back
  local lookup = class_hooks(record)
  enlist_in("Think", record, lookup)
  if pausing.is_any and pausing.holds(record) then rosters.Think:set(record, false) end
  enlist_in("Draw", record, lookup)
  local hears = lookup and hearing.of_class(lookup, nothing) or hearing.of(record, has)
  if all_hear then hears = hears | hearing.BROADCASTS end
  if hears ~= (record._hears or 0) then
    record._hears = hears ~= 0 and hears or nil
    changes.changed(record)
  end
end

pausing.on_change(hooks.enlist)

--- Call when a component has gone on an entity. That looks at the others only if this one brings a new hook.
function hooks.enlist_component(component)
  local record = component.owner
  local is_new = (record.components or NONE)[1] == component
  for name, those in next, rosters do is_new = is_new or not those.members[record] and find(component, name) end
  for name, bit in next, hearing.BY_HOOK do
    is_new = is_new or (record._hears or 0) & bit == 0 and find(component, name)
  end
  if is_new then hooks.enlist(record) end
end

local function hooks_of(owner)
  local lookup, present = class.parts[owner].lookup, ""
  for _, name in ipairs(hooks.NAMES) do
    local hook = lookup[name] ~= nothing and lookup[name]
    present = present .. (not hook and 0 or hearing.BY_HOOK[name] and hearing.takes_contact(hook) and 2 or 1)
  end
  return present
end

--- Brings the rosters up to date with the classes. Only one that has gained or lost a hook makes that work.
function hooks.refresh()
  if enlisted_version == class.version then return end
  local is_stale = not enlisted_version
  for owner in next, class.parts do
    local present = hooks_of(owner)
    is_stale, enlisted_hooks[owner] = is_stale or enlisted_hooks[owner] ~= present, present
  end
  enlisted_version = class.version
  for _, record in ipairs(is_stale and state.entities or NONE) do hooks.enlist(record) end
end

--- Whether something listens for the collisions of every body.
function hooks.set_all_hear(wanted)
  if wanted ~= all_hear then all_hear, enlisted_version = wanted, nil end
end

local function suspend(record, name, hook, caught)
  local entity = record.id and record or record.owner
  if type(hook) ~= "function" and not debug.getmetatable(hook) or type(hook) == "string" then
    caught = errors.in_file(record.class and class.parts[record.class].engine.file,
      ("%s needs to be a function, and is %s."):format(name, fault.show(hook)))
  end
  local report = errors.report(caught, hook)
  errors.log(report, entity, name)
  tables.within(suspended, record)[name] = report
  if entity then hooks.enlist(entity) end
end

--- Lets every suspended hook run again.
function hooks.resume_all()
  guard.pardon_all()
  for record in next, suspended do suspended[record], enlisted_version = nil, nil end
end

-- The class that a hook's time counts for: a timer's or a listener's is that of its entity.
local function class_of(record, name)
  local subject = record.owner and (name == "timer" or not record.class) and record.owner or record
  return not subject.callback and subject.class
end

local function run(record, name, callee, ...)
  local outer_zone = profiler.zone and profiler.enter_hook(class_of(record, name), name)
  local is_outermost = guard.depth == 0
  if is_outermost then guard.enter(callee) end
  local ok, caught = xpcall(callee, errors.capture, ...)
  if is_outermost then guard.leave(callee) end
  if outer_zone then profiler.leave_hook(outer_zone) end
  if ok then return true, caught end
  if guard.stop then error(caught, 0) end -- the time that ran out is the outer hook's
  suspend(record, name, callee, caught)
end

--- Calls a script's function on behalf of a record (a timer's, a listener's), unless `name` is suspended for it.
--- Gives true and its first result, if it ran to its end.
function hooks.run(record, name, callee, ...)
  if not is_barred(record, name) then return run(record, name, callee, ...) end
end

--- Calls a hook of one entity or component.
function hooks.call(record, name, ...)
  local hook = find(record, name)
  if hook then run(record, name, hook, record.object, ...) end
end

--- Calls a hook of an entity, and then of each component that it had and still has.
--- If the entity is removed meanwhile, the rest are not told.
function hooks.tell(record, name, ...)
  local components, removed_at, hook = record.components, record.removed_at, find(record, name)
  local count = components and #components or 0
  if hook then run(record, name, hook, record.object, ...) end
  for index = 1, count do
    local component = components[index]
    if record.removed_at ~= removed_at then return end
    if component.owner == record then hooks.call(component, name, ...) end
  end
end

local at -- the place in a roster of the entity whose turn it is

-- Gives the place after the last hook that it called.
local function call_from(shortcuts, first, last, name, argument)
  local turn = guard.turn
  for index = first, last do
    local place = index + index
    local entity = shortcuts[place]
    if not entity then return index end
    at, guard.turn = index, turn + index
    shortcuts[place - 1][name](entity, argument)
  end
  return last + 1
end

local function call_run(listed, ...)
  if profiler.zone then return sampling(call_from, listed, ...) end
  return call_from(...)
end

--- Calls Think or Draw on all that have it. One protected call serves a whole run of plain entities.
function hooks.each(name, argument)
  hooks.refresh()
  local those = rosters[name]
  local listed = those:list()
  local index, last, shortcuts = 1, #listed, those.shortcuts
  while index <= last do
    if not shortcuts[2 * index] or guard.has_suspects then
      if those.members[listed[index]] then hooks.tell(listed[index], name, argument) end
      index = index + 1
    else
      guard.enter()
      local ok, result = xpcall(call_run, errors.capture, listed, shortcuts, index, last, name, argument)
      local failed = not ok and listed[at].object[name]
      guard.leave(failed)
      if failed then suspend(listed[at], name, failed, result) end
      index = ok and result or at + 1
    end
  end
end

--- The name of the innermost hook that is running, and its entity's record. It reads the stack, and so is slow.
function hooks.running()
  for level = 2, math.huge do
    local frame = debug.getinfo(level, "f")
    if not frame then return nil end
    if frame.func == run then
      local record, name = select(2, debug.getlocal(level, 1)), select(2, debug.getlocal(level, 2))
      while record.owner do record = record.owner end
      return name, record.id and record or nil
    elseif frame.func == call_from then
      return select(2, debug.getlocal(level, 4)), state.records[select(2, debug.getlocal(level, 1))[2 * at]]
    end
  end
end

function library.on_rawset(object, key)
  local record = IS_HOOK[key] and state.records[object]
  if record then hooks.enlist(record.owner or record) end
end

function library.on_set_metatable(object)
  local record = state.records[object]
  if record then hooks.enlist(record.owner or record) end
end

--- Gives a base class every hook. Its own methods of those names only document them.
function hooks.declare(base)
  for _, name in ipairs(hooks.NAMES) do
    base[name] = nothing
    class.accessor(base, name, nothing, function(object, hook) library.rawset(object, name, hook) end)
  end
end

return hooks
