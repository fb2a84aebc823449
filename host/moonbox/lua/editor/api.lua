-- Tools: the window's mouse tools and panels. The other modules here load when a window, or a replay of one, asks.
local control = require "state.control"
local environment = require "scripting.environment"
local fault = require "core.fault"
local host = require "core.host"
local plots = require "editor.plots"
local sliders = require "gameplay.sliders"
local state = require "core.state"
local validators = require "scripting.validators"

state.settings.tools = { enabled = true }

local PLOTTED = {
  needs = 'an expression in quotes, such as "ball:GetPos()", or a function',
  parse = function(source) return (type(source) == "function" or type(source) == "string") and source or nil end,
}

local NAME = {
  needs = "a line of text, of 1 to 200 bytes",
  parse = function(name)
    return type(name) == "string" and #name <= 200 and utf8.len(name) and name:match("^[^\0-\31]+$") or nil
  end,
}

--- The window's mouse tools, panels, overlays and instruments.
local Tools = {}

local wish -- what was typed in the past, which is no change to it. No tick sees it

--- With false, the window is the game's alone: it has no mouse tools, panels or overlays.
---@param enabled boolean
function Tools.SetEnabled(enabled)
  enabled = validators.accept("Tools.SetEnabled", validators.flag, enabled)
  if control.whereabouts() == "past" then
    wish = enabled
    return
  end
  if control.whereabouts() == "present" then wish = nil end
  state.settings.tools = state.settings.tools or {}
  state.settings.tools.enabled = enabled
end

--- Whether the window has its mouse tools, panels and overlays.
---@return boolean
function Tools.IsEnabled()
  if wish ~= nil and not state.ticking and control.whereabouts() ~= "under way" then return wish end
  return not state.settings.tools or state.settings.tools.enabled ~= false
end

--- Reads up to four numbers after each tick, for the window to draw over time and for `:export`.
---@param name string a plot of that name is replaced, and its curve goes on
---@param source string|fun(): ... an expression, which sees the globals, or a function; it must change nothing
function Tools.Plot(name, source)
  name = validators.accept("Tools.Plot's name", NAME, name)
  plots.add("Tools.Plot", name, validators.need("Tools.Plot", PLOTTED, source), plots.is_typed())
end

--- Ends a plot, if there is one of that name.
---@param name string
function Tools.Unplot(name)
  plots.remove(validators.accept("Tools.Unplot", validators.text, name))
end

--- Shows a slider in the window, and gives its value now. Call it wherever the value is needed, as in `Think`.
---@param name string
---@param min number
---@param max number
---@param value? number until it is moved; `min` if left out
---@return number
function Tools.Slider(name, min, max, value)
  name = validators.need("Tools.Slider's name", NAME, name)
  min = validators.need("Tools.Slider's min", validators.number, min)
  max = validators.need("Tools.Slider's max", validators.number, max)
  value = validators.need("Tools.Slider's value", validators.number, value == nil and min or value)
  if min >= max or value < min or value > max then
    fault.raise("Tools.Slider needs a min, a larger max, and a value between them, got %s.",
      fault.show_all(min, max, value))
  end
  return sliders.ask(name, min, max, value)
end

--- Moves a slider as a hand would, so the next tick sees it. The value is kept within the slider's range.
---@param name string
---@param value number
function Tools.MoveSlider(name, value)
  name = validators.accept("Tools.MoveSlider's name", NAME, name)
  host.slide(name, validators.need("Tools.MoveSlider's value", validators.number, value))
end

--- How the window spells what a hand did, so that a recording can repeat it. It is not for scripts.
---@private
---@param action string
---@param ... any
function Tools.Do(action, ...)
  validators.not_drawing("Tools.Do")
  local act = require("editor.actions")[action]
  if not act then fault.raise("Tools.Do knows no action %s. It is for the window's own use.", fault.show(action)) end
  act(...)
end

environment.offer("Tools", Tools)
