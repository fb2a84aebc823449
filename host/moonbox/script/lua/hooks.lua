-- Calls entities' hooks. An error suspends that hook of that entity, and stops nothing else.
local class = require "class"
local errors = require "errors"
local mirror = require "mirror"
local state = require "state"

local hooks = {}

hooks.depth = 0 -- how many hooks are running, one inside another

local function nothing() end -- each hook of a base class, there for `super` to find

local thinkers = {} -- records, in creation order
local thinkers_version -- the class.version that they were chosen at; nil when they must be chosen again

local function find(record, name)
  local hook = record.object[name]
  if hook and hook ~= nothing and not (record._suspended and record._suspended[name]) then return hook end
end

local function suspend(record, name, caught)
  errors.log(errors.report(caught, record.object[name]), record, name)
  record._suspended = record._suspended or {}
  record._suspended[name] = true
end

function hooks.call(record, name, ...)
  local hook = find(record, name)
  if not hook then return end
  local depth = hooks.depth
  hooks.depth = depth + 1
  local ok, caught = xpcall(hook, errors.capture, record.object, ...)
  hooks.depth = depth
  if not ok then suspend(record, name, caught) end
end

local function listen(record)
  local hears = (find(record, "OnCollisionBegin") or find(record, "OnCollisionEnd")) and true
  if hears ~= record._hears then
    record._hears = hears
    mirror.changed(record)
  end
end

--- Call when a record has been spawned or removed, or its entity has other hooks.
function hooks.enlist(record)
  if not record.spawned then return end
  if record.removed_at then
    if record._thinks then thinkers_version = nil end
    record._thinks = nil
    return
  end
  listen(record)
  if record._thinks or not find(record, "Think") then return end
  local last = thinkers[#thinkers]
  if last and last.order > record.order then thinkers_version = nil end
  record._thinks, thinkers[#thinkers + 1] = true, record
end

local enlisted_version

local function choose_thinkers()
  local chosen = {}
  for _, record in ipairs(state.entities) do
    if enlisted_version ~= class.version and record.spawned and not record.removed_at then
      listen(record)
      record._thinks = find(record, "Think") and true
    end
    if record._thinks then chosen[#chosen + 1] = record end
  end
  thinkers, thinkers_version, enlisted_version = chosen, class.version, class.version
end

--- Lets every suspended hook run again.
function hooks.resume_all()
  for _, record in ipairs(state.entities) do record._suspended = nil end
  thinkers_version, enlisted_version = nil, nil
end

local at -- the place in `thinkers` of the entity that is thinking

local function think_from(list, first, last, dt)
  for index = first, last do
    local record = list[index]
    if record._thinks then
      at = index
      record.object:Think(dt)
    end
  end
end

--- One protected call serves all entities; after an error it starts again from the next one.
function hooks.think(dt)
  if thinkers_version ~= class.version then choose_thinkers() end
  local list, first, last = thinkers, 1, #thinkers
  hooks.depth = 1
  while true do
    local ok, caught = xpcall(think_from, errors.capture, list, first, last, dt)
    if ok then break end
    suspend(list[at], "Think", caught)
    list[at]._thinks, first, thinkers_version = nil, at + 1, nil
  end
  hooks.depth = 0
end

--- Names the hooks of a base class. Its own methods of those names only document them.
function hooks.declare(base, names)
  for _, name in ipairs(names) do
    base[name] = nothing
    class.accessor(base, name, function() end, function(entity, hook)
      rawset(entity, name, hook)
      if state.records[entity] then hooks.enlist(state.records[entity]) end
    end)
  end
end

return hooks
