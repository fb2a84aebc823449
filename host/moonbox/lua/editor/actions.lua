-- All that a hand can do to the world, by the name that Tools.Do takes. Entities are given by id, and an action on
-- one that has gone meanwhile does nothing.
local classes = require "scripting.classes"
local copies = require "editor.copies"
local environment = require "scripting.environment"
local fault = require "core.fault"
local grab = require "editor.grab"
local inspection = require "editor.inspection"
local motion = require "entities.motion"
local parts = require "editor.parts"
local plots = require "editor.plots"
local points = require "physics.points"
local property = require "entities.property"
local removal = require "editor.removal"
local selection = require "console.selection"
local settings = require "editor.settings"
local state = require "core.state"
local tables = require "core.tables"
local undo = require "editor.undo"
local validators = require "scripting.validators"

local actions = { undo = undo.last, release = grab.release, unplot = plots.remove }

local JOINTS = { pivot = "PivotJoint", weld = "WeldJoint", rope = "RopeJoint", spring = "SpringJoint" }
local JOINT = validators.choice("pivot", "weld", "rope", "spring")
local SKETCH = validators.choice("box", "circle", "polygon")
local PALETTE = { "#e0a458", "#6cb4ee", "#8fd694", "#ef8a8a", "#b9a0f0", "#e8d48b" }

local function point(x, y)
  return validators.need("Tools.Do", validators.vector, x, y)
end

local function on_entity(act)
  return function(id, ...)
    if state.by_id[id] then act(state.by_id[id], ...) end
  end
end

local function on_selection(act)
  return function(...)
    if selection.record() then act(selection.record(), ...) end
  end
end

-- Gives a function that puts an entity back, moving as it is now.
local function motion_of(record)
  local entity = record.object
  local x, y = motion.current(record).x, record.y
  local angle, vx, vy, spin = record.angle, record.vx, record.vy, record.spin
  return function()
    if grab.held() == record then grab.release() end
    entity:SetPos(x, y):SetAngle(angle)
    if record.shapes and record.body_type ~= "static" then entity:SetVelocity(vx, vy):SetAngularVelocity(spin) end
  end
end

-- Undoing it also removes what was made along with it, such as a car's wheels.
local function made(title, record)
  local brood = tables.map(state.entities, function(each) return each.order >= record.order and each.object end)
  record.by_hand = true
  selection.set(record)
  undo.add(title, record, function()
    for _, entity in ipairs(brood) do entity:Remove() end
  end)
end

function actions.select(id)
  selection.set(state.by_id[id])
end

local put_back -- from a grab until its first pull: a mere click leaves nothing to undo

actions.grab = on_entity(function(record, x, y)
  if not (record.shapes and record.spawned) then return end
  grab.take(record, point(x, y))
  put_back = motion_of(record)
end)

function actions.pull(x, y)
  grab.pull(point(x, y))
  if put_back and grab.held() then undo.add("drag", grab.held(), put_back) end
  put_back = nil
end

--- Begins a run of `place`, which is undone as one.
actions.lift = on_entity(function(record) undo.add("move", record, motion_of(record)) end)

actions.place = on_entity(function(record, x, y, angle) record.object:SetPos(x, y):SetAngle(angle) end)

function actions.spawn(name, x, y)
  local record = state.records[classes.of_entities("Tools.Do", name):new { pos = { point(x, y) } }]
  if not record.spawned then record.object:Spawn() end
  made("spawn", record)
end

-- Each gives a class's name and props, for what was traced: two corners, a centre and a radius, or every corner.
local SKETCHES = {}

function SKETCHES.box(x1, y1, x2, y2)
  local width, height = math.abs(x2 - x1), math.abs(y2 - y1)
  return "Physics_Rectangle", { pos = { (x1 + x2) / 2, (y1 + y2) / 2 }, width = width, height = height }
end

function SKETCHES.circle(x, y, radius)
  return "Physics_Circle", { pos = { x, y }, radius = radius }
end

function SKETCHES.polygon(...)
  local corners, low, high = points.paired { ... }, { ... }, { ... }
  for _, corner in ipairs(corners) do
    for axis = 1, 2 do low[axis], high[axis] = math.min(low[axis], corner[axis]), math.max(high[axis], corner[axis]) end
  end
  local x, y = (low[1] + high[1]) / 2, (low[2] + high[2]) / 2
  corners = tables.map(corners, function(corner) return { corner[1] - x, corner[2] - y } end)
  return "Physics_Polygon", { pos = { x, y }, points = corners }
end

function actions.draw(kind, ...)
  local name, given = SKETCHES[validators.need("Tools.Do", SKETCH, kind)](...)
  given.color = PALETTE[state.next_id % #PALETTE + 1]
  made(kind, state.records[environment.built_in[name]:new(given):Spawn()])
end

actions.duplicate = on_selection(function(record, x, y) made("duplicate", copies.make(record, point(x, y))) end)

actions.delete = on_selection(function(record)
  local restore = removal.remove(record)
  undo.add("delete", nil, function()
    restore()
    selection.set(record)
  end)
end)

actions.freeze = on_selection(function(record)
  if not record.shapes then fault.raise("%s has no body to freeze.", tostring(record.object)) end
  local entity, former = record.object, record.body_type
  local vx, vy = entity:GetVelocity()
  local spin = motion.current(record).spin
  entity:SetBodyType(former == "static" and "dynamic" or "static")
  undo.add(former == "static" and "thaw" or "freeze", record, function()
    if record.shapes then entity:SetBodyType(former):SetVelocity(vx, vy):SetAngularVelocity(spin) end
  end)
end)

--- With no `other_id`, to the world. A pivot or a weld is at the second point.
actions.join = on_entity(function(record, name, other_id, x1, y1, x2, y2)
  local owner, other = environment.built_in[JOINTS[validators.need("Tools.Do", JOINT, name)]], state.by_id[other_id]
  local spans = name == "rope" or name == "spring"
  local joint = record.object:AddComponent(owner {
    other = other and other.object, anchor = spans and { x1, y1 } or { x2, y2 }, collide = spans,
    other_anchor = spans and { x2, y2 } or nil,
  })
  state.records[joint].by_hand = true
  undo.add(name, record, function() record.object:RemoveComponent(joint) end)
end)

--- Calls a part's setter, or assigns its field.
function actions.set(id, part, key, ...)
  local record = parts.find(id, part)
  if not record then return end
  local object, spec = record.object, property.with_setters(record.class)[key]
  local former = rawget(object, key)
  local revert = spec and settings.keep(record, spec) or function() object[key] = former end
  if spec then object[spec.setter](object, ...) else object[key] = ... end
  undo.add("edit of " .. key, record, revert)
end

function actions.plot(name, id, part, key)
  plots.add("The inspector", name, function() return inspection.numbers(id, part, key) end, true)
end

return actions
