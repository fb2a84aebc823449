-- A tick of each Query:AddForce: over arrays where that gives what Lua would, and in Lua for the entities left over.
local class = require "scripting.class"
local errors = require "scripting.errors"
local expressions = require "query.expressions"
local fault = require "core.fault"
local force_field = require "force_fields.field"
local hooks = require "entities.hooks"
local idleness = require "force_fields.idleness"
local motion = require "entities.motion"
local place_of = require "force_fields.place"
local profiler = require "core.profiler"
local sync = require "physics.sync"
local tables = require "core.tables"
local validators = require "scripting.validators"

local pushing = {}

local CALL = "Query:AddForce"
local BAD_VALUE = "%s needs a number%s, but %s is %s for %s. An entity gets no force while that is so.%s"
local DIVISION_HINT = " Look for a division by zero."

local in_range = validators.number.parse

-- A line that called Sim.Step is not to blame.
local function placed(force, caught)
  local report, file, line = errors.report(caught), fault.caller()
  if report.file == file and report.line == line then report.file, report.line = place_of(force) end
  return report
end

local function report_once(force, topic, record, raise)
  if force._said[topic] then return end
  force._said[topic] = true
  errors.log(placed(force, select(2, xpcall(raise, errors.capture))), record)
end

local function reject(x, value, record)
  local is_endless = type(value) == "number" and (value ~= value or math.abs(value) == math.huge)
  fault.raise(BAD_VALUE, CALL, validators.number.limits(value) or "",
    type(x) == "string" and fault.show(x) or "the result",
    fault.show(value), fault.show(record.object), is_endless and DIVISION_HINT or "")
end

-- At each record's index, a number that is safe for the physics, or else nil or false. Then Lua's message, if an
-- entity lacked a field.
local function numbers_of(force, x, records)
  if type(x) == "number" then return tables.map(records, function() return in_range(x) end) end
  local function report(record, raise) report_once(force, x, record, raise) end
  local values, lack = expressions.values(CALL, x, records, report)
  for index = 1, #records do
    local value = values[index]
    if value and not in_range(value) then
      local record = records[index]
      values[index] = nil
      report_once(force, x, record, function() reject(x, value, record) end)
    end
  end
  return values, lack
end

local function is_idle(force, x, values, lack, record)
  if force._said[x] or not lack and next(values) then return false end
  for _, value in next, values do
    if value then return false end
  end
  return idleness.warn(force, x, lack, record)
end

-- Until a force has pushed a body or been warned of, it may hold a typo.
local function push_each(force, those, records)
  local x, y = force.arguments[2], force.arguments[3]
  local xs, x_lack = numbers_of(force, x, records)
  local ys, y_lack = numbers_of(force, y, records)
  local has_pushed = false
  for index = 1, #records do
    local record, fx, fy = records[index], xs[index], ys[index]
    if fx and fy and not record.removed_at then
      motion.push(record, fx, fy)
      has_pushed = true
    end
  end
  if those.is_tried then return end
  those.is_idle = not has_pushed
    and (is_idle(force, x, xs, x_lack, records[1]) or is_idle(force, y, ys, y_lack, records[1]))
  those.is_tried = has_pushed or those.is_idle
end

local function vet_names(force, those)
  local _ <close> = fault.blaming(place_of, force)
  those.is_vetted = true
  if those.is_idle then return end
  for at = 2, 3 do expressions.vet(CALL, force.arguments[at]) end
  for _, step in ipairs(those.filters) do
    if step.key then expressions.vet_name(step.key) else expressions.vet(CALL, step.x) end
  end
end

function pushing.forget(force)
  force._crowd:close()
  force._crowd = nil
end

local function push(force)
  if force._crowd and force._crowd.version ~= class.version then pushing.forget(force) end
  if not force._crowd then force._crowd, force._said = force_field.open(table.unpack(force.arguments, 1, 3)), {} end
  local those = force._crowd
  those:gather()
  local left = those:push()
  if not those.is_tried then
    local has_pushed, example = those:outcome()
    those.is_tried, left = has_pushed, left[1] and left or { example }
  end
  if left[1] then push_each(force, those, left) end
  if not those.is_vetted and those.rows.count > 0 then vet_names(force, those) end
end

local function title_of(force)
  if not force._crowd then return "force" end
  local is_in_lua, cause = force._crowd:is_in_lua()
  return not is_in_lua and "force" or cause and "force, in Lua: " .. cause or "force, in Lua"
end

local function push_or_raise(force)
  local ok, caught = xpcall(push, errors.capture, force)
  if profiler.zone then profiler.rename_hook(force.arguments[1].owner, title_of(force)) end
  if ok then return end
  if force._crowd then pushing.forget(force) end
  error(placed(force, caught), 0)
end

--- `at_work` is a roster of forces. An error in one's query suspends that force, as it would a hook.
function pushing.apply(at_work)
  local forces_zone = profiler.enter_phase "physics: crossing"
  sync.flush() -- which may take long, and is no script's time
  if forces_zone then profiler.switch(forces_zone) end
  for force in at_work:each() do hooks.run(force, "force", push_or_raise, force) end
end

return pushing
