-- Query:AddForce, and the forces that it starts. The modules beside this work them out, and load in the first tick
-- that has one.
local class = require "scripting.class"
local expressions = require "query.expressions"
local fault = require "core.fault"
local query = require "query.query"
local records = require "entities.records"
local roster = require "core.roster"
local state = require "core.state"
local tables = require "core.tables"
local validators = require "scripting.validators"

local forces = {}

local FORCE = records.family("a force", "force", { kept = "arguments", derived = "_crowd _said" }) -- the query, fx, fy

local at_work = roster.new()

function FORCE.link(force)
  at_work:set(force, true)
end

function FORCE.unlink(force)
  at_work:set(force, false)
  if force._crowd then require("force_fields.pushing").forget(force) end
end

--- Hands the physics each force for the coming step, oldest first.
function forces.apply()
  if next(at_work.members) then require("force_fields.pushing").apply(at_work) end
end

--- The records of the forces that are not cancelled, oldest first.
function forces.all()
  return tables.copy(at_work:list())
end

--- A push on all that a query matches, from `AddForce`.
---@class Force
local Force = class.define("Force")

--- Cancelling again does nothing.
function Force:Cancel()
  validators.not_drawing("Force:Cancel")
  records.drop(records.of(FORCE, self, "Cancel"))
end

--- True until it is cancelled.
---@return boolean
function Force:IsValid()
  return not records.of(FORCE, self, "IsValid").removed_at
end

function Force:__tostring()
  local force = records.of(FORCE, self, "__tostring")
  local asked, fx, fy = table.unpack(force.arguments, 1, 3)
  return ("Force on %s: %s%s"):format(asked, fault.show_all(fx, fy), force.removed_at and " (cancelled)" or "")
end

local PILING_TICKS = 3 -- few, since many entities that add a force each soon bring the world to a halt
local PILING = "AddForce has added a force here in %d ticks running, and each lasts until it is cancelled. "
  .. "Call it once, outside Think; for a push in one tick, use an entity's ApplyForce."

local streaks = {} -- by place: the `first` force of a run of ticks that each added one, and the `from` and `to` ticks

local function warn_if_piling(force, file, line)
  if not (file and state.ticking) then return end
  local place, tick = file .. ":" .. line, state.tick
  local streak = streaks[place]
  if not streak or streak.first.removed_at or tick ~= streak.to and tick ~= streak.to + 1 then
    streak = { first = force, from = tick }
  end
  streaks[place], streak.to = streak, tick
  if tick - streak.from + 1 == PILING_TICKS then fault.warn("forces at " .. place, PILING, PILING_TICKS) end
end

local PART = {
  needs = "an x and a y, each an expression in quotes, a function or a number",
  limits = validators.vector.limits,
}

local function is_part(part)
  return type(part) == "string" or type(part) == "function" or validators.number.parse(part)
end

local Query = query.Query

--- Pushes every body that matches, at its centre of mass, in each tick until the result is cancelled.
--- The query and the expressions are worked out anew each time, after Think, for all the matches at once.
---@param fx string|number|fun(entity: Entity): number? such as `"(home_x - x) * 4"`
---@param fy string|number|fun(entity: Entity): number?
---@return Force
---@overload fun(self: Query, force: (string|number)[]): Force
function Query:AddForce(fx, fy, ...)
  local call = query.call(self, "AddForce")
  validators.not_drawing(call)
  if type(fx) == "table" and fy == nil and rawlen(fx) == 2 then fx, fy = fx[1], fx[2] end
  if not (is_part(fx) and is_part(fy)) then validators.reject(call, PART, nil, fx, fy) end
  if ... ~= nil then fault.raise("%s takes only an x and a y. To push at a point, use ApplyForce in Think.", call) end
  for _, part in ipairs { fx, fy } do
    if type(part) == "string" then expressions.check_typed(call, part) end
  end
  local force = records.new(FORCE, setmetatable({}, Force.__instanceDict), { arguments = { self, fx, fy } })
  local file, line = fault.caller()
  state.force_places[force.object] = { file, line }
  warn_if_piling(force, file, line)
  return records.start(force).object
end

return forces
