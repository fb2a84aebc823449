-- Tools: the window's mouse tools and panels. The other modules here load when a window, or a replay of one, asks.
local environment = require "scripting.environment"
local fault = require "core.fault"
local state = require "core.state"
local validators = require "scripting.validators"

state.settings.tools = { enabled = true }

--- The window's mouse tools, panels and overlays.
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
