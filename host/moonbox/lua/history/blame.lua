-- Names what made a change, while its phase of a tick runs again: a line of a script, or what the physics had acting.
local anchors = require "physics.anchors"
local deep = require "scripting.deep"
local fault = require "core.fault"
local forces = require "force_fields.add_force"
local guard = require "core.guard"
local hooks = require "entities.hooks"
local motion = require "entities.motion"
local ordered = require "core.ordered"
local playback = require "history.playback"
local readings = require "history.readings"
local records = require "entities.records"
local sources = require "core.sources"
local space = require "physics.space"
local state = require "core.state"
local steps = require "query.steps"
local tables = require "core.tables"

local blame = {}

blame.ABSENT = function() end -- the value of what does not exist yet

local NONE = {}
local PATIENCE = 20000 -- events of the debug hook between two looks at the clock

-- What acts on a body in this step, the likeliest first, each as { hook, entity, text, file, line }.
local function influences(record, pushes)
  local found = {}
  local function add(hook, other, text, place)
    place = place or NONE
    found[#found + 1] = { hook = hook, entity = other and other.object, text = text, file = place[1], line = place[2] }
  end
  for _, push in ipairs(pushes) do
    if push[1] == record then add("force", nil, ("a force of (%.4g, %.4g)"):format(push[2], push[3])) end
  end
  for _, force in ipairs(forces.all()) do
    if steps.among({ record }, force.arguments[1])[1] then
      add("force", nil, tostring(force.object), state.force_places[force.object])
    end
  end
  for _, other in ipairs(space.touching(record)) do add("contact", other, "contact with " .. records.title(other)) end
  local joints = tables.map(record.components or NONE, function(component) return component.joint and component end)
  for _, joint in ipairs(ordered.records(tables.copy(record._joined or NONE, tables.set(joints)))) do
    local other = joint.owner ~= record and joint.owner or anchors.other(joint)
    add("joint", other, ("%s to %s"):format(joint.class.name, other and records.title(other) or "the world"))
  end
  local world = state.worlds[record.world]
  local has_gravity = world.gravity_x ~= 0 or world.gravity_y ~= 0
  if has_gravity and record.body_type == "dynamic" and record.gravity_scale ~= 0 then add("gravity", nil, "gravity") end
  if not found[1] then add("physics", nil, "its own velocity") end
  return found
end

local function by_physics(change, record, pushes)
  local ok, found = playback.aside(function() return influences(record, pushes) end)
  local first = ok and found[1] or { hook = "physics" }
  change.hook, change.entity, change.file, change.line = first.hook, first.entity, first.file, first.line
  change.cause = ok and table.concat(tables.map(found, function(each) return each.text end), ", ") or nil
end

local script_of = tables.memo(function(callee)
  return sources.script(debug.getinfo(callee, "S").source) or false
end, "k")

-- Runs a phase in a coroutine, whose debug hook calls `check(place)` wherever a script may just have made a change.
-- `place()` gives the file and the line, if a script is running. A tail call leaves no frame, so this keeps its own.
local function trace(work, step, check)
  local files, lines, depth, events = {}, {}, 0, 0 -- the first two by depth
  local function place()
    for at = depth, 1, -1 do
      if files[at] then return files[at], lines[at] end
    end
  end
  local function on_event(event, line)
    events = events + 1
    if events % PATIENCE == 0 then guard.check() end
    local file = event ~= "return" and script_of[debug.getinfo(2, "f").func]
    if file or event == "return" then check(place) end
    if event == "line" then
      if file then files[depth], lines[depth] = file, line end
    elseif event == "call" then
      depth, files[depth + 1] = depth + 1, nil
    elseif event == "return" then
      depth = depth - 1
    end
  end
  local thread = coroutine.create(work)
  debug.sethook(thread, on_event, "crl")
  local ok, problem = coroutine.resume(thread, step)
  coroutine.close(thread)
  if not ok then error(problem, 0) end
end

--- Gives a function that runs a phase as tick.lua would, and adds to `changes` what it does to the value of `read()`.
function blame.watcher(subject, read, changes)
  local record = records.find(records.ENTITY, subject)
  return function(name, work, step)
    local value = readings.keep(select(2, playback.aside(read)))
    local has_stepped, last = step.events, nil
    local is_due = name == "physics: crossing" -- which runs no script
    local pushes = is_due and record and motion.pending_pushes()

    local function check(place)
      if value == blame.ABSENT and record and not record.spawned then return end
      local _, now = playback.aside(read)
      if readings.is_still(now, value) then return end
      local old = value
      value = readings.keep(now)
      if old == blame.ABSENT or now == blame.ABSENT then return end
      local file, line = place()
      local hook, owner = hooks.running()
      if not file and hook == "timer" then hook, file, line = "tween", fault.blamed() end
      last = { tick = state.tick, old = deep.copy(old), new = deep.copy(now), file = file, line = line }
      last.hook, last.entity = hook or name, owner and owner.object
      changes[#changes + 1] = last
    end

    if is_due then work(step) else trace(work, step, check) end
    last = nil
    check(function() end)
    if not (last and step.events) or has_stepped then return end
    if record then by_physics(last, record, pushes) else last.hook = "physics" end
  end
end

-- The line of some typed code that names a key or its setter, if just one does.
local function line_in(code, key)
  local setter, found, number = "Set" .. tostring(key):gsub("%f[%a]%l", string.upper):gsub("_", ""), nil, 0
  for text in (code .. "\n"):gmatch("([^\n]*)\n") do
    number = number + 1
    if text:find(tostring(key), 1, true) or text:find(setter, 1, true) then found = found == nil and number end
  end
  return number == 1 and 1 or found or nil
end

--- The change that a keyframe shows, and that no tick made.
function blame.between_ticks(keyframe, key, old, new)
  local cause = keyframe.cause or { hook = "Draw" }
  return {
    tick = keyframe.tick, old = old, new = new, file = cause.file, hook = cause.hook,
    line = cause.code and line_in(cause.code, key), cause = cause.code and cause.code:match("^%s*(.*%S)"),
  }
end

return blame
