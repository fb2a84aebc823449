-- The settings of joints. Each kind of joint has some of them.
local anchors = require "physics.anchors"
local components = require "entities.components"
local joints = require "physics.joints"
local property = require "entities.property"
local records = require "entities.records"
local validators = require "scripting.validators"

local joint_settings = {}

local FORCE = validators.range("a number that is not negative", 0, math.huge)
local SIZE = validators.range("a number that is not negative", 0, validators.LARGEST)
local COMMON = { "other", "max_force", "break_force", "collide", "visible" }

local OTHER = validators.optional(records.validator(records.ENTITY, "an entity, or nil for the world", "Entity"))

local DIRECTION = {
  needs = "a direction, two numbers that are not both 0",
  type = validators.vector.type,
  parse = function(...)
    local x, y = validators.vector.parse(...)
    local length = x and math.sqrt(x * x + y * y)
    if length and length > 1e-12 then return x / length, y / length end
  end,
}

local RATIO = {
  needs = "a number from 0.001 to 1000, or the negative of one",
  type = "number",
  parse = function(value)
    return type(value) == "number" and math.abs(value) >= 1e-3 and math.abs(value) <= 1e3 and value or nil
  end,
}

local PULLEY_RATIO = validators.range("a number from 0.001 to 1000", 1e-3, 1e3)

local function range_from(least, needs)
  return validators.optional {
    needs = needs,
    type = { takes = "number[]", parts = "low high" },
    parse = function(...)
      local low, high = validators.vector.parse(...)
      if low and least <= low and low <= high then return low, high end
    end,
  }
end

local LIMITS = range_from(-math.huge, "two numbers, the lower first, or nil")
local LENGTHS = range_from(0, "two lengths, the shorter first, or nil")

local function point(form, key, check, doc)
  return {
    check = check, doc = doc,
    get = function(joint) return anchors.get(joint, key) end,
    set = function(joint, x, y) anchors.set(joint, form, key, x, y) end,
    field = function(joint) return anchors.get(joint, key) and { anchors.get(joint, key) } or nil end,
  }
end

local function wheel(key, doc)
  return {
    check = validators.vector, doc = doc,
    get = function(joint) return table.unpack(joint[key] or {}) end,
    set = function(joint, x, y) joint[key] = x and { x, y } or joint.owner and joint[key] or nil end,
    field = function(joint) return joint[key] and { table.unpack(joint[key]) } end,
  }
end

local function or_else(key, fallback, doc)
  return { check = SIZE, doc = doc, get = function(joint) return joint[key] or joint[fallback] end }
end

local function set_other(joint, form, other)
  if not joint.owner or (joint.other or false) == (other or false) then
    joint.other = other
    return
  end
  if other then joints.check_other(joint, joint.owner, records.find(records.ENTITY, other)) end
  local given = { anchor = { anchors.get(joint, "anchor") }, axis = { anchors.get(joint, "axis") } }
  joints.unlink(joint)
  joint.other = other
  anchors.fix(joint, form, given)
  joints.link(joint)
end

local function specs_for(form)
  return {
    other = {
      check = OTHER, doc = "The entity that it holds its own to; none is the world.",
      set = function(joint, other) set_other(joint, form, other) end,
    },
    anchor = point(form, "anchor", validators.vector,
      "Where it holds its entity: a world point, then fixed to the body."),
    other_anchor = point(form, "other_anchor", validators.vector, "Where it holds the other."),
    axis = point(form, "axis", DIRECTION, "The way that it slides: a world direction, then fixed to the other."),
    wheel = wheel("wheel", "The world point that its entity hangs from."),
    other_wheel = wheel("other_wheel", "The world point that the other hangs from."),
    length = or_else("length", "span", form.has_wheels
      and "Of its own end of the rope, and `ratio` times the other; as it first was unless set."
      or "Between the anchors; their first distance unless set."),
    stiffness = or_else("stiffness", "suited_stiffness", "Force for each pixel, or torque for each radian."),
    damping = or_else("damping", "suited_damping", "Force for each pixel a second, or torque for each radian."),
    rate = {
      check = validators.optional(validators.number),
      doc = "Its motor's speed. At 0 it brakes, and with nil it is off.",
    },
    ratio = {
      check = form.has_wheels and PULLEY_RATIO or RATIO,
      doc = "How far its entity turns or moves for each turn or pixel of the other; 1 unless set.",
      get = function(joint) return joint.ratio or 1 end,
      set = function(joint, ratio)
        joint.ratio = ratio
        if joint.owner then anchors.rest(joint) end
      end,
    },
    limits = {
      check = form.spans and LENGTHS or LIMITS, doc = "The least and the most angle, travel or length.",
      get = function(joint) return joint.low, joint.high end,
      set = function(joint, low, high) joint.low, joint.high = low or nil, high end,
      field = function(joint) return joint.low and { joint.low, joint.high } end,
    },
    max_force = { check = validators.optional(FORCE), doc = "The most that its motor, or else the joint, can exert." },
    break_force = {
      check = validators.optional(FORCE), doc = 'Past this it is removed, and "JointBroken" is emitted.',
    },
    collide = { check = validators.flag, doc = "Whether its two bodies collide with each other; false unless set." },
    visible = {
      check = validators.flag, doc = "Whether it is drawn.", get = function(joint) return joint.visible ~= false end,
    },
  }
end

--- Makes a class a kind of joint.
---@param form JointForm
function joint_settings.define(owner, form)
  local declare, specs = property.of(owner, components.COMPONENT), specs_for(form)
  for _, keys in ipairs { COMMON, form.settings } do
    for _, key in ipairs(keys) do
      local spec = specs[key]
      local store = spec.set
      spec.changed = joints.changed
      spec.set = store and function(joint, ...)
        store(joint, ...)
        joints.changed(joint)
      end
      spec.field = spec.field or true
      declare(key, spec)
    end
  end
  joints.behave(owner, form)
end

return joint_settings
