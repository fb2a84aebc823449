-- Brings each live Tilemap to its file, after the scripts have been reloaded.
--
-- A map that the scene makes is in both trial runs, each with its own version, so the scene's reload has already done
-- its objects and all that the scene made from them. It leaves the tiles for here, where play's are known.
local documents = require "tilemap.documents"
local errors = require "scripting.errors"
local hooks = require "entities.hooks"
local loading = require "tilemap.loading"
local provenance = require "scripting.provenance"
local state = require "core.state"
local tables = require "core.tables"

local reloading = {}

local function living()
  local entities = documents.is_any and state.entities or {}
  return tables.map(entities, function(record) return record.map_text and not record.removed_at and record end)
end

--- The file and the level of each, in turn.
function reloading.in_use()
  local words = {}
  for _, record in ipairs(living()) do words[#words + 1] = record.file .. "\0" .. (record.level or "") end
  return table.concat(words, "\0")
end

--- Raises unless the Tilemaps of a level that play has made can take this text. If scripts were edited too, they may
--- know of a layer's new name.
function reloading.check(text, are_scripts_edited)
  local map = documents.parsed[text]
  for _, record in ipairs(living()) do
    if documents.of(record).key == map.key and record.map_text ~= text and not provenance.birth_of(record) then
      local problem = not are_scripts_edited and loading.lacking(map, record.solid)
      if problem then error(errors.in_file(map.file, problem .. " Put it back, or change `solid` too."), 0) end
      loading.check_objects(record, map)
    end
  end
end

--- Whether the files, as they start, read any map's tiles.
function reloading.are_tiles_read()
  return provenance.looked_up[provenance.TILES] == true
end

local function catch_up(record)
  local map, version = loading.read(record.file, record.level)
  if not map then return ("%s stays as it was. %s"):format(record.file, tostring(version)) end
  local is_edited = version ~= record.map_version
  local news = loading.replace(record, map, version)
  if not (is_edited or news[1]) then return nil end
  hooks.tell(record, "OnReload")
  local problem = loading.lacking(map, record.solid)
  return ("%s%s: %s%s"):format(map.file, record.level and " " .. record.level or "",
    news[1] and table.concat(news, ", ") or "changed", problem and ". Warning: " .. problem or "")
end

--- Gives the report's lines.
function reloading.catch_up()
  local lines = {}
  for _, record in ipairs(living()) do
    if not record.removed_at then lines[#lines + 1] = select(2, hooks.run({}, "map reload", catch_up, record)) end
  end
  return table.concat(lines, "\n")
end

return reloading
