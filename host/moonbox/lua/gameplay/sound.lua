-- Sound. Nothing about a voice comes back to scripts, so a run is the same with or without a device.
local class = require "scripting.class"
local environment = require "scripting.environment"
local fault = require "core.fault"
local host = require "core.host"
local ordered = require "core.ordered"
local tables = require "core.tables"
local validators = require "scripting.validators"

local sound = {}

local VOLUME = { needs = "a number from 0 to 1", parse = validators.range("", 0, 1).parse }
local PITCH = validators.range("a number", 1 / 16, 16)
local FADE = validators.range("a number of seconds", 0, 3600)
local OPTIONS = { volume = VOLUME, pitch = PITCH, loop = validators.flag, fade = FADE }
local NONE = {}

local numbers = setmetatable({}, { __mode = "k" }) -- the host's, by voice
local loops = {} -- by number, those that have not been stopped: { voice, path, file, volume, pitch, paused }

--- One playing of a sound, from `Sound.Play`. Once it has ended, its calls do nothing.
---@class Voice
local Voice = class.define("Voice")

-- Nil for one from a save, which is silent already.
local function number_of(voice, method)
  if class.of(voice) == Voice then return numbers[voice] end
  fault.raise("%s needs a voice before it. Write voice:%s(...), with a colon.", method, method)
end

local function fade_of(call, seconds)
  return seconds == nil and 0 or validators.need(call .. "'s fade", FADE, seconds)
end

local function change(voice, method, setting, validator, value, fade)
  local number = number_of(voice, method)
  value, fade = validators.accept(method, validator, value), fade_of(method, fade)
  if number then host.change_sound(number, setting, value, fade) end
  if loops[number] then loops[number] = tables.copy({ [setting] = value }, tables.copy(loops[number])) end
  return voice
end

--- Changes its volume, which is from 0 to 1.
---@param volume number
---@param fade? number seconds to get there
---@return Voice
function Voice:SetVolume(volume, fade)
  return change(self, "SetVolume", "volume", VOLUME, volume, fade)
end

--- Changes its pitch and its speed together: 2 is an octave up.
---@param pitch number
---@return Voice
function Voice:SetPitch(pitch)
  return change(self, "SetPitch", "pitch", PITCH, pitch)
end

--- Holds it, and any fade, where it is.
---@return Voice
function Voice:Pause()
  return change(self, "Pause", "paused", validators.number, 1)
end

--- Goes on from where `Pause` held it.
---@return Voice
function Voice:Resume()
  return change(self, "Resume", "paused", validators.number, 0)
end

--- Silences it for good.
---@param fade? number seconds to fade out
function Voice:Stop(fade)
  local number = number_of(self, "Stop")
  fade = type(fade) == "number" and fade_of("Stop", fade) or 0 -- as a callback, it may be given anything
  if not number then return end
  host.stop_sound(number, fade)
  loops[number] = nil
end

--- Sound effects and music.
local Sound = {}

--- Plays an Ogg, MP3, FLAC or WAV file from beside the calling file, the project, its `sounds/`, or the bundled sounds.
---@param path string
---@param how? { volume: number?, pitch: number?, loop: boolean?, fade: number? }
---@return Voice
function Sound.Play(path, how)
  validators.accept("Sound.Play", validators.text, path)
  validators.options("Sound.Play", OPTIONS, how)
  how = how or NONE
  local volume, pitch, file = how.volume or 1, how.pitch or 1, fault.caller() or ""
  local number, problem = host.play_sound(path, volume, pitch, how.loop == true, how.fade or 0, file)
  if not number then fault.raise("Sound.Play %s", problem) end
  local voice = setmetatable({}, Voice.__instanceDict)
  numbers[voice] = number
  loops[number] = how.loop and { voice = voice, path = path, file = file, volume = volume, pitch = pitch } or nil
  return voice
end

--- Stops every voice.
---@param fade? number seconds to fade out
function Sound.StopAll(fade)
  host.stop_sounds(type(fade) == "number" and fade_of("Sound.StopAll", fade) or 0)
  loops = {}
end

--- Sets the volume of all sound, from 0 to 1. It is the player's, so `Stop`, `Load` and history leave it alone.
---@param volume number
function Sound.SetVolume(volume)
  host.set_volume((validators.accept("Sound.SetVolume", VOLUME, volume)))
end

--- The volume of all sound: 1 until it is set.
---@return number
function Sound.GetVolume()
  return (host.volume())
end

environment.offer("Sound", Sound)

sound.stop_all = Sound.StopAll

--- The voices that loop, as they are now, for `resume`.
function sound.looping()
  return tables.copy(loops)
end

--- For a world that has gone back: makes the loops those that are `wanted`, given those that are `playing`.
function sound.resume(wanted, playing)
  loops = {}
  for number, loop in ordered.pairs(wanted) do
    number = playing[number] and number or host.play_sound(loop.path, loop.volume, loop.pitch, true, 0, loop.file)
    if number then
      numbers[loop.voice], loops[number] = number, loop
      for setting, value in ordered.pairs { volume = loop.volume, pitch = loop.pitch, paused = loop.paused or 0 } do
        host.change_sound(number, setting, value, 0)
      end
    end
  end
end

return sound
