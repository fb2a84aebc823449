-- Sound. Nothing about it comes back to scripts, so a run is the same with or without a device.
local class = require "scripting.class"
local environment = require "scripting.environment"
local fault = require "core.fault"
local host = require "core.host"
local validators = require "scripting.validators"

local OPTIONS = {
  volume = { needs = "a number from 0 to 1", parse = validators.range("", 0, 1).parse },
  pitch = validators.range("a number", 1 / 16, 16),
  loop = validators.flag,
}
local NONE = {}

local numbers = setmetatable({}, { __mode = "k" }) -- the host's, by voice

--- One playing of a sound, from `Sound.Play`.
---@class Voice
local Voice = class.define("Voice")

--- Silences it. Stopping again does nothing.
function Voice:Stop()
  if class.of(self) ~= Voice then fault.raise("Stop needs a voice before it. Write voice:Stop(), with a colon.") end
  if numbers[self] then host.stop_sound(numbers[self]) end -- one from a save is silent already
end

--- Sound effects and music.
local Sound = {}

--- Plays a WAV file from beside the calling file, the project, its `sounds/`, or the bundled sounds.
---@param path string
---@param how? { volume: number?, pitch: number?, loop: boolean? }
---@return Voice
function Sound.Play(path, how)
  validators.accept("Sound.Play", validators.text, path)
  validators.options("Sound.Play", OPTIONS, how)
  how = how or NONE
  local number, problem = host.play_sound(path, how.volume or 1, how.pitch or 1, how.loop == true, fault.caller() or "")
  if not number then fault.raise("Sound.Play %s", problem) end
  local voice = setmetatable({}, Voice.__instanceDict)
  numbers[voice] = number
  return voice
end

--- Stops every voice.
function Sound.StopAll()
  host.stop_sounds()
end

environment.offer("Sound", Sound)
