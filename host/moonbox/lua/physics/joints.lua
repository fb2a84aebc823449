-- Joints: components that hold their entity to another, or to the world. The kernel knows one by its `_id`.
-- On an entity, a joint's record has `joint`, the name of its kind. An entity's `_joined` is the set of joints
-- whose `other` it is.
local anchors = require "physics.anchors"
local colliders = require "physics.colliders"
local components = require "entities.components"
local events = require "entities.events"
local fault = require "core.fault"
local kernel = require "core.kernel"
local layouts = require "core.layouts"
local lifecycle = require "entities.lifecycle"
local mass = require "physics.mass"
local ordered = require "core.ordered"
local records = require "entities.records"
local roster = require "core.roster"
local scale = require "physics.scale"

local joints = {}

local COMPONENT = components.COMPONENT
records.declare(COMPONENT, {
  kept = "joint span rest_angle low high suited_stiffness suited_damping", derived = "_other _is_changed _id",
})
records.declare(records.ENTITY, { derived = "_joined" })

local NONE = {}

joints.linked = roster.new()
joints.forms = {} -- by kind

local by_id, free_ids = {}, {} -- the id 0 is the pointer's; see editor/grab.lua
local changed = {} -- joints that have not crossed yet

function joints.changed(joint)
  if joint._is_changed or not joint.owner then return end
  joint._is_changed, changed[#changed + 1] = true, joint
end

-- A wheel joint may be on the chassis, with its anchor at the wheel.
local function is_reversed(joint)
  local own, other = joint.anchor, joint.other_anchor
  return joint.joint == "wheel" and joint.other and own[1] ^ 2 + own[2] ^ 2 > other[1] ^ 2 + other[2] ^ 2
    + scale.pixel(joint.owner.world) ^ 2
end

local function pack(joint)
  local own, other, anchor, other_anchor = joint.owner, anchors.other(joint), joint.anchor, joint.other_anchor
  local axis_x, axis_y = joint.axis[1], joint.axis[2]
  if is_reversed(joint) then
    own, other, anchor, other_anchor = other, own, other_anchor, anchor
    axis_x, axis_y = anchors.to_world({ x = 0, y = 0, angle = -joint.rest_angle }, joint.axis)
  end
  return layouts.JointDef.pack {
    id = joint._id, kind = layouts.JointKind[joint.joint:upper()],
    slot = own._slot, has_other = other, other = other and other._slot,
    anchor = anchor, other_anchor = other_anchor, axis = { axis_x, axis_y }, rest_angle = joint.rest_angle,
    wheel = joint.wheel, other_wheel = joint.other_wheel,
    ratio = joint.ratio or 1, length = joint.length or joint.span, collide = joint.collide,
    stiffness = joint.stiffness or joint.suited_stiffness, damping = joint.damping or joint.suited_damping,
    is_driven = joint.rate, rate = joint.rate, is_limited = joint.low, limits = { joint.low, joint.high },
    max_force = joint.max_force or math.huge, break_force = joint.break_force or math.huge,
  }
end

--- Call once the bodies have crossed.
function joints.send_changed()
  if not changed[1] then return end
  local rows = {}
  for _, joint in ipairs(changed) do
    joint._is_changed = nil
    if joints.linked.members[joint] then
      joint._id = joint._id or table.remove(free_ids) or #by_id + 1
      by_id[joint._id], rows[#rows + 1] = joint, pack(joint)
    elseif joint._id then
      rows[#rows + 1], free_ids[#free_ids + 1] = layouts.JointDef.pack { id = joint._id }, joint._id
      by_id[joint._id], joint._id = false, nil
    end
  end
  kernel.calls.kernel_set_joints(table.concat(rows), #rows)
  changed = {}
end

--- Call when every joint has been unlinked, and the kernel is to forget them.
function joints.reset()
  for _, joint in ipairs(changed) do joint._is_changed, joint._id = nil, nil end
  by_id, free_ids, changed = {}, {}, {}
end

--- For a kernel that has forgotten them. Each keeps its id.
function joints.resend()
  for joint in joints.linked:each() do joints.changed(joint) end
end

function joints.with_id(id)
  return by_id[id]
end

function joints.link(joint)
  local other = anchors.other(joint)
  if other then
    other._joined = other._joined or {}
    other._joined[joint], joint._other = true, other
  end
  joints.linked:set(joint, true)
  joints.changed(joint)
end

function joints.unlink(joint)
  if joint._other then joint._other._joined[joint], joint._other = nil, nil end
  joints.linked:set(joint, false)
  joints.changed(joint)
end

--- Raises unless a joint on `entity` can hold `other`, an entity's record.
function joints.check_other(joint, entity, other)
  local name, shown = joint.class.name, tostring(other.object)
  if other == entity then
    fault.raise("%s cannot join %s to itself. Give another entity as `other`, or none for the world.", name, shown)
  elseif other.removed_at then
    fault.raise("%s cannot hold %s, which was removed. Check IsValid() first.", name, shown)
  elseif not other.shapes then
    fault.raise("%s cannot hold %s, which has no body. Give it a RigidBody2DComponent first.", name, shown)
  elseif other.world ~= entity.world then
    fault.raise("%s cannot join two worlds: %s is in world %d, and %s in world %d. Move one with SetWorld first.", name,
      tostring(entity.object), entity.world, shown, other.world)
  end
end

--- The stiffness and the damping that suit its bodies as they are now.
function joints.suited(joint, form)
  local heaviest = 0
  for _, body in ipairs { joint.owner, anchors.other(joint) } do
    if body.body_type == "dynamic" then heaviest = math.max(heaviest, (mass.of(body))) end
  end
  local pulse = 2 * math.pi * form.frequency
  return heaviest * pulse ^ 2, 2 * heaviest * pulse * form.damping_ratio
end

---@class JointForm
---@field kind string       as layouts.JointKind names it, in lower case
---@field settings string[] those of joint_settings.lua that it has, beyond the ones that all do
---@field spans boolean?    its two anchors are apart
---@field has_wheels boolean? it is a pulley
---@field axis number[]?    unless given
---@field frequency number? its spring's, in hertz, unless it is given a stiffness; with `damping_ratio`

---@param form JointForm
function joints.behave(owner, form)
  joints.forms[form.kind] = form
  components.behave(owner, {
    check = function(joint, entity, replaced)
      colliders.need_body(joint, entity, replaced)
      if joint.other then joints.check_other(joint, entity, anchors.other(joint)) end
      if form.has_wheels and not (joint.wheel and joint.other_wheel) then
        fault.raise("%s needs the world points that its rope runs over: wheel = { x, y }, other_wheel = { x, y }.",
          joint.class.name)
      end
    end,
    attach = function(joint)
      anchors.fix(joint, form, joint.given or NONE)
      joint.joint, joint.given = form.kind, nil
      if form.frequency then joint.suited_stiffness, joint.suited_damping = joints.suited(joint, form) end
    end,
    link = joints.link,
    unlink = joints.unlink,
    detach = function(joint) joint.joint = nil end,
  })
end

--- Call after a flush.
function joints.force(joint)
  return joint._id and kernel.calls.kernel_joint_force(joint._id) or 0.0
end

lifecycle.on_leave(function(record)
  if not record._joined then return end
  for _, joint in ipairs(ordered.records(record._joined)) do
    if joint._other == record then COMPONENT.remove(joint) end
  end
end)

--- For a joint that the step has broken.
function joints.announce_break(joint, force)
  if not joints.linked.members[joint] then return end
  local entity = joint.owner.object
  COMPONENT.remove(joint)
  events.post { type = "JointBroken", joint = joint.object, entity = entity, other = joint.other or nil, force = force }
end

function joints.warn_of_split(joint)
  if not joint._other or joint._other.world == joint.owner.world then return end
  fault.warn("split " .. joint.order, "%s holds %s, which is now in another world, so it does nothing. Move both.",
    tostring(joint.object), tostring(joint.other))
end

return joints
