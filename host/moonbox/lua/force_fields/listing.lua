-- The REPL's :forces.
local fault = require "core.fault"
local forces = require "force_fields.add_force"
local grids = require "query.grids"
local place_of = require "force_fields.place"
local records = require "entities.records"

local listing = {}

local TITLES = { "n", "place", "query", "fx", "fy" }

local function cancel(text)
  local all, which = forces.all(), text:match("^cancel%s+(%w+)$")
  local chosen = which == "all" and all or { all[tonumber(which or "")] }
  if not (chosen[1] or which == "all") then
    fault.raise("Write :forces cancel all, or :forces cancel with a number that :forces lists; got %s.", text)
  end
  for _, force in ipairs(chosen) do records.drop(force) end
end

local function shown(part)
  return type(part) == "function" and fault.show(part) or part
end

--- Does what follows the command, if anything does. Gives a row for each force that is left.
function listing.rows(text)
  if text ~= "" then cancel(text) end
  local all, values = forces.all(), { {}, {}, {}, {}, {} }
  for n, force in ipairs(all) do
    local file, line = place_of(force)
    local asked, fx, fy = table.unpack(force.arguments, 1, 3)
    for column, value in ipairs { n, file and file .. ":" .. line or "", tostring(asked), shown(fx), shown(fy) } do
      values[column][n] = value
    end
  end
  return grids.rows { titles = TITLES, count = #all, values = values }
end

return listing
