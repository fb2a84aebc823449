-- The globals that came after the first release. A project that assigns one, even as `Storage = Storage or {}`, means
-- its own, so it does not see the built-in, which stays in `moonbox`.
local environment = require "scripting.environment"
local tables = require "core.tables"

local newer_names = {}

local NAMES = tables.set [[
  AnimationComponent Files FluidComponent History LoadSheet ParticleComponent PulleyJoint Storage Tilemap
  TrailComponent Why Window
]]

-- Lua's own parser tells a global from a local or a key: it refuses to assign to a constant.
local function assigns(text, name)
  if not text:find(name, 1, true) then return false end
  local _, problem = load(("local %s <const> = nil; %s"):format(name, text), "=", "t")
  return tostring(problem):find("const variable '" .. name .. "'") or text:find("_G%." .. name .. "%s*=[^=]")
end

--- Call with a project's file before it runs.
function newer_names.make_way(text)
  local globals = environment.globals
  for name in next, NAMES do
    if rawequal(rawget(globals, name), environment.moonbox[name]) and assigns(text, name) then
      rawset(globals, name, nil)
    end
  end
end

return newer_names
