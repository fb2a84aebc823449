--- An upright box that walks and jumps. It climbs slopes and low steps, stands still on them, and rides platforms.
local character = require "engine.gameplay.character"
local lifecycle = require "engine.entities.lifecycle"
local records = require "engine.entities.records"
local validators = require "engine.scripting.validators"

local ENTITY, NUMBER = records.ENTITY, validators.number

---@class Physics_Character: Physics_Rectangle
Physics_Character = class("Physics_Character", Physics_Rectangle)

Physics_Character.defaults = { fixed_rotation = true, friction = 0 }

lifecycle.equip(Physics_Character, character.of, "again on Rebuild")

local function controller_to_change(self, method)
  local body = records.writable(ENTITY, self, method)
  return body and character.of(body)
end

local function ground_of(self, method)
  local controller = character.of(records.of(ENTITY, self, method))
  return controller and character.ground(controller)
end

--- Walks, or steers in the air, for this tick. Without it, a character stops on the ground and coasts in the air.
---@param direction number from -1, left, to 1, right; more is the same as those
---@return self
function Physics_Character:Move(direction)
  local controller = controller_to_change(self, "Move")
  if not NUMBER.parse(direction) then validators.reject(validators.call_name(self, "Move"), NUMBER, nil, direction) end
  if controller then controller.move = direction > 1 and 1 or direction < -1 and -1 or direction end
  return self
end

--- Leaves the ground at `jump_speed`.
---@return boolean jumped false in the air
function Physics_Character:Jump()
  local controller = controller_to_change(self, "Jump")
  return controller ~= nil and character.jump(controller)
end

--- Whether it stands on something.
---@return boolean
function Physics_Character:IsGrounded() return ground_of(self, "IsGrounded") ~= nil end

--- What it stands on.
---@return Body?
function Physics_Character:GetGround()
  local ground = ground_of(self, "GetGround")
  return ground and ground.other.object
end

local declare = require("engine.entities.property").of(Physics_Character, ENTITY)

local function setting(key, default, doc, check)
  declare(key, { check = check or validators.amount, default = default, doc = doc, field = true })
end

setting("walk_speed", 240, "In pixels a second, along the ground.")
setting("jump_speed", 520, "In pixels a second, upward.")
setting("walk_acceleration", 3000, "How hard it starts, stops and pushes, in pixels a second, each second.")
setting("air_acceleration", 1500, "How hard it steers in the air, in pixels a second, each second.")
setting("max_slope", math.rad(50), "The steepest ground it stands on.",
  validators.range("an angle in radians", 0, 1.57))
setting("step_height", 8, "The highest step that it walks up.")
