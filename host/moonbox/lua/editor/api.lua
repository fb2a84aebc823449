-- Tools: the window's mouse tools and panels. The other modules here load when a window, or a replay of one, asks.
local environment = require "scripting.environment"
local fault = require "core.fault"
local plots = require "editor.plots"
local state = require "core.state"
local validators = require "scripting.validators"

state.settings.tools = { enabled = true }

local PLOTTED = {
  needs = 'an expression in quotes, such as "ball:GetPos()", or a function',
  parse = function(source) return (type(source) == "function" or type(source) == "string") and source or nil end,
}

--- The window's mouse tools, panels, overlays and instruments.
local Tools = {}

--- With false, the window is the game's alone: it has no mouse tools, panels or overlays.
---@param enabled boolean
function Tools.SetEnabled(enabled)
  enabled = validators.accept("Tools.SetEnabled", validators.flag, enabled)
  state.settings.tools = state.settings.tools or {}
  state.settings.tools.enabled = enabled
end

--- Whether the window has its mouse tools, panels and overlays.
---@return boolean
function Tools.IsEnabled()
  return not state.settings.tools or state.settings.tools.enabled ~= false
end

--- Reads up to four numbers after each tick, for the window to draw over time and for `:export`.
---@param name string a plot of that name is replaced, and its curve goes on
---@param source string|fun(): ... an expression, which sees the globals, or a function; it must change nothing
function Tools.Plot(name, source)
  name = validators.accept("Tools.Plot's name", validators.text, name)
  plots.add("Tools.Plot", name, validators.need("Tools.Plot", PLOTTED, source), plots.is_typed())
end

--- Ends a plot, if there is one of that name.
---@param name string
function Tools.Unplot(name)
  plots.remove(validators.accept("Tools.Unplot", validators.text, name))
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
