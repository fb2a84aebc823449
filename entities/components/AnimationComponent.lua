--- Shows a sheet's frames in turn, as its entity's sprite. When a clip that does not loop is over, the entity is sent
--- "AnimationEnded" with `clip` and `component`.
local animation = require "engine.gameplay.animation"
local components = require "engine.entities.components"
local deep = require "engine.scripting.deep"
local records = require "engine.entities.records"
local sheets = require "engine.render.sheets"
local validators = require "engine.scripting.validators"

local COMPONENT = components.COMPONENT

--- Frames of a sheet that play in order.
---@class Clip
---@field frames? integer[]  of the sheet, from 1; unset, those of the sheet's tag of the same name
---@field fps? number        unset, each frame lasts as long as the sheet says, or a tenth of a second
---@field loop? boolean      true, unless the tag repeats a set number of times

---@class AnimationComponent: Component
AnimationComponent = class("AnimationComponent", Component)

AnimationComponent.defaults = { speed = 1 }

components.behave(AnimationComponent, animation.BEHAVIOUR)

--- Starts a clip from its first frame, unless that clip is playing.
---@param name string
---@return self
function AnimationComponent:Play(name)
  local player = records.writable(COMPONENT, self, "Play")
  validators.need(validators.call_name(self, "Play"), validators.text, name)
  if player then animation.play(player, name) end
  return self
end

--- Stays on the frame that it is at.
---@return self
function AnimationComponent:Stop()
  local player = records.writable(COMPONENT, self, "Stop")
  if player then player.is_halted = true end
  return self
end

--- Whether it has a clip that has neither ended nor been stopped.
---@return boolean
function AnimationComponent:IsPlaying()
  local player = records.of(COMPONENT, self, "IsPlaying")
  return player.clip ~= nil and not player.is_halted
end

--- The number in the sheet of the frame that it is at.
---@return integer
function AnimationComponent:GetFrame()
  return animation.frame(records.of(COMPONENT, self, "GetFrame"))
end

local CLIPS = {
  needs = "a table of clips by name, such as { run = { frames = { 1, 2, 3 } } }",
  type = "table<string, Clip>",
  parse = function(clips)
    if not validators.is_plain(clips) then return nil end
    for name, clip in next, clips do
      if type(name) ~= "string" or not validators.is_plain(clip) then return nil end
    end
    return clips
  end,
}

local declare = require("engine.entities.property").of(AnimationComponent, COMPONENT)

declare("sheet", { check = sheets.VALIDATOR, changed = animation.revise, field = true, doc = "From LoadSheet." })
declare("clips", {
  check = CLIPS, doc = "By name. The sheet's tags are clips too, and one of the same name here amends a tag.",
  get = function(player) return deep.copy(player.clips) end,
  set = function(player, clips)
    if player.owner then animation.check_clips(player, clips) end
    player.clips = deep.copy(clips)
    animation.revise(player)
  end,
})
declare("speed", {
  check = validators.range("a number that is not negative", 0, 100), field = true, doc = "2 plays twice as fast.",
  set = function(player, speed) player.speed = speed or 1 end,
})
declare("clip", {
  check = validators.optional(validators.text), set = animation.play,
  doc = "The clip that is playing, or that played last. Setting it is as Play.",
})
