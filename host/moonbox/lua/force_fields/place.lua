-- The file and line of a force's AddForce, if they are known. A file's top level keeps them through reloads and saves.
local host = require "core.host"
local provenance = require "scripting.provenance"
local state = require "core.state"

return function(force)
  for _, made in next, provenance.births do
    for _, birth in ipairs(made) do
      local line_id = birth.record == force and birth.site:match("(%d+) $")
      local file, line = (line_id and host.line_place(math.tointeger(line_id)) or ""):match("^(.*):(%d+)$")
      if file then return file, math.tointeger(line) end
    end
  end
  return table.unpack(state.force_places[force.object] or {}, 1, 2)
end
