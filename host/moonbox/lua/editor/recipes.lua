-- What it takes to make a record again as it is now: the settings and fields that its class would not give it.
local anchors = require "physics.anchors"
local class = require "scripting.class"
local deep = require "scripting.deep"
local joints = require "physics.joints"
local lua_text = require "editor.lua_text"
local ordered = require "core.ordered"
local property = require "entities.property"
local props = require "entities.props"
local scale = require "physics.scale"
local settings = require "editor.settings"
local tables = require "core.tables"
local validators = require "scripting.validators"

local recipes = {}

local rounded = lua_text.rounded

local LENGTHS = tables.set "pos velocity anchor other_anchor length" -- these drift, so they are rounded
local ANGLES = tables.set "angle angular_velocity axis"
local FIRST = { "name", "other", "pos", "anchor", "other_anchor", "angle", "width", "height", "radius", "points" }
local NONE = {}

local function decimals_for(record, key)
  if ANGLES[key] and not record.kind then return 4 end
  return LENGTHS[key] and math.max(math.ceil(2 - math.log(scale.pixel((record.owner or record).world), 10)), 0)
end

--- A setting as a prop gives it: one value, or a list.
function recipes.value(record, spec)
  local values, decimals = settings.read(record, spec), decimals_for(record, spec.key)
  if spec.check == validators.color then return lua_text.hex(table.unpack(values, 1, 3)) end
  for index = 1, decimals and values.n or 0 do
    if type(values[index]) == "number" then values[index] = rounded(values[index], decimals) end
  end
  return values[2] ~= nil and { table.unpack(values) } or lua_text.plain(values[1])
end

--- Whether a setting of an entity is one of its own shape's, as a circle's radius is.
function recipes.is_of_shape(entity, key)
  for owner in class.lineage(entity.class) do
    local shape = class.parts[owner].engine.shape
    if shape then return tables.set(shape.keys or NONE)[key] end
  end
end

local function is_stored(record, spec)
  if record.own_shape and recipes.is_of_shape(record, spec.key) then record = record.own_shape end
  for key in (spec.keys or spec.key):gmatch("%S+") do
    if rawget(record, key) ~= nil then return true end
  end
  return spec.motion ~= nil
end

local function is_same(record, spec, value, other)
  if spec.resolve and other then other = lua_text.plain(spec.resolve(record, other)) end
  local parsed, others = { spec.check.parse(value) }, { spec.check.parse(other) }
  if spec.check == validators.color then parsed[4], others[4] = nil, nil end
  return deep.equal(parsed, others)
end

-- An `initialize` may have set anything, so only what its class's defaults say is known to be needless.
local function is_needless(record, spec, value, defaults)
  local default = defaults[spec.key]
  if value == nil or default ~= nil then return value == nil or is_same(record, spec, value, default) end
  if spec.motion then return value == 0 or deep.equal(value, { 0, 0 }) end
  if record.object.initialize ~= class.no_initialize and not record.kind then return false end
  if value == false then return spec.key ~= "visible" end
  return spec.default ~= nil and is_same(record, spec, value, spec.default)
end

-- A joint works much out as it goes on its entity. Gives the values that it would get wrong from how things stand now,
-- and false for those that it would get right.
local function joint_values(joint, specs)
  local form, other = joints.forms[joint.joint], anchors.other(joint)
  local own_frame, other_frame = anchors.frames(joint)
  local function read(key) return specs[key] and recipes.value(joint, specs[key]) end
  local function centre(frame) return recipes.value(frame, property.all(frame.class).pos) end
  local values, anchor, other_anchor = {}, read "anchor", read "other_anchor"
  if anchor then
    local usual = form.spans and other and centre(other) or anchor
    values.other_anchor = not deep.equal(other_anchor, usual) and other_anchor
    values.anchor = (values.other_anchor or not deep.equal(anchor, centre(own_frame))) and anchor
  end
  if specs.length and not joint.length then
    local apart = math.sqrt((anchor[1] - other_anchor[1]) ^ 2 + (anchor[2] - other_anchor[2]) ^ 2)
    local length = read "length"
    values.length = (form.has_wheels or length ~= rounded(apart, decimals_for(joint, "length"))) and length
  end
  if form.frequency and joints.suited(joint, form) ~= joint.suited_stiffness then
    values.stiffness = joint.stiffness or tonumber(("%.6g"):format(joint.suited_stiffness))
    values.damping = joint.damping or joint.suited_damping > 0 and tonumber(("%.6g"):format(joint.suited_damping))
  end
  if joint.low then
    local turned = joint.joint == "pivot" and rounded(own_frame.angle - other_frame.angle - joint.rest_angle, 4) or 0
    values.limits = { joint.low - turned, joint.high - turned }
  end
  return values
end

local function add_settings(record, values, setters, defaults)
  local specs = property.with_setters(record.class)
  local known, given = record.joint and joint_values(record, specs) or NONE, record.given or NONE
  for _, spec in ipairs(property.listed(specs)) do
    local key, value = spec.key, known[spec.key]
    local is_set = is_stored(record, spec) or given[key] ~= nil and spec.is_prop ~= false
    if value == nil and key ~= "shapes" and is_set then
      value = recipes.value(record, spec)
      if is_needless(record, spec, value, spec.is_prop == false and NONE or defaults) then value = nil end
    elseif not value then
      value = nil
    end
    if value ~= nil then table.insert(spec.is_prop == false and setters or values, { key, value, spec }) end
  end
end

-- A table that was not given is taken for the class's own work, such as its list of wheels.
local function add_fields(record, values, defaults)
  local given = record.given or NONE
  for key, value in ordered.pairs(record.object) do
    local is_own_work = type(value) == "table" and given[key] == nil
    if type(key) == "string" and not is_own_work and not deep.equal(value, defaults[key]) then
      values[#values + 1] = { key, value }
    end
  end
end

--- Two lists of { key, value, spec }: its props, and its settings that no prop can give. A field has no spec.
--- `maker` is the class that is to make it, if that is an ancestor of its own.
function recipes.of(record, maker)
  local values, setters, defaults = {}, {}, props.defaults_if_any(maker or record.class)
  add_settings(record, values, setters, defaults)
  if not record.kind then add_fields(record, values, defaults) end
  for index = #FIRST, 1, -1 do
    for at, entry in ipairs(values) do
      if entry[1] == FIRST[index] then table.insert(values, 1, table.remove(values, at)) end
    end
  end
  return values, setters
end

return recipes
