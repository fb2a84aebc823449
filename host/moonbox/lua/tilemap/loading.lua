-- Gives a Tilemap its map, and later the map's next version or another map.
local cells = require "tilemap.cells"
local changes = require "entities.changes"
local classes = require "scripting.classes"
local class = require "scripting.class"
local deep = require "scripting.deep"
local documents = require "tilemap.documents"
local errors = require "scripting.errors"
local fault = require "core.fault"
local hooks = require "entities.hooks"
local host = require "core.host"
local objects = require "tilemap.objects"
local ordered = require "core.ordered"
local records = require "entities.records"
local state = require "core.state"
local tables = require "core.tables"

local loading = {}

local MOST_NAMED = 4 -- entities, in a report
local NONE = {}

--- The name of the file at a path, which is looked for as a sprite's is.
function loading.find(record, path)
  local files = { (fault.caller()) }
  for each in class.lineage(record.class) do files[#files + 1] = classes.file_of(each) end
  local name, problem = host.find_map(path, table.unpack(files))
  return name or fault.raise("%s %s", record.class.name, problem)
end

--- A map and its version; or nil, and a report of the fault.
function loading.read(file, level)
  local text, version, message, blamed, line = host.read_map(file, level or "")
  if text then return documents.parsed[text], version end
  return nil, errors.adopt { message = message, file = blamed, line = line }
end

--- The first of some names that is no layer's, in words; or nil.
function loading.lacking(map, names)
  for _, name in ipairs(names or NONE) do
    if not map.by_name[name] then return documents.lacks(map, name) end
  end
end

--- Raises unless a Tilemap can have this file and level, with these layers solid. Gives what `read` does.
function loading.need(record, file, level, solid)
  local map, version = loading.read(file, level)
  if not map then error(version, 0) end
  local problem = loading.lacking(map, solid)
  if problem then fault.raise("%s cannot make a layer solid: %s", record.class.name, problem) end
  return map, version
end

--- A Tilemap's map, which is read when it is first wanted.
function loading.map_of(record)
  if not record.map_text then
    local name = record.class.name
    if not record.file then fault.raise('%s needs a file: %s{ file = "level.tmx" }.', name, name) end
    local map, version = loading.need(record, record.file, record.level, record.solid)
    record.map_text, record.map_version = map.text, version
    changes.reshaped(record)
  end
  return documents.of(record)
end

--- Raises unless each object's class takes its props.
function loading.check_objects(record, map)
  local problem = objects.problem(record, map)
  if problem then error(errors.in_file(map.file, problem), 0) end
end

local function counted(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

local function change_tiles(record, before, after, news)
  for key in next, record.painted or NONE do
    if not cells.owner(after, key) then record.painted[key] = nil end
  end
  for _, layer in ipairs(before.key == after.key and after.layers or NONE) do
    local earlier = before.by_key[layer.key]
    local changed, lost = cells.rebase(record, earlier, layer)
    local replaced = lost > 0 and (" (replacing %d from play)"):format(lost) or ""
    news[#news + 1] = not earlier and ("layer %s added"):format(layer.path)
      or changed > 0 and ("%s changed in %s%s"):format(counted(changed, "tile"), layer.path, replaced) or nil
  end
  for _, layer in ipairs(before.key == after.key and before.layers or NONE) do
    news[#news + 1] = not after.by_key[layer.key] and ("layer %s deleted"):format(layer.path) or nil
  end
end

local function tell(news, list, verb)
  local titles = #list > MOST_NAMED and { #list .. " entities" } or tables.map(list, records.title)
  news[#news + 1] = list[1] and ("%s %s"):format(table.concat(titles, " and "), verb)
end

-- An object that has become another class's is another entity.
local function change_objects(record, before, after, news)
  local earlier, spared, edits = {}, {}, {}
  for key, object, layer in objects.each(before) do earlier[key] = { object = object, layer = layer } end
  for key, object, layer in objects.each(after) do
    local old, entity = earlier[key], state.records[(record.map_entities or NONE)[key]]
    spared[key] = old and old.object.class == object.class
    if spared[key] and entity and not entity.removed_at then
      local _, changed = hooks.run({}, "map edit", objects.edit, entity,
        objects.props(record, old.object, old.layer, entity.class), objects.props(record, object, layer, entity.class))
      objects.dress(entity, after, object, objects.sprite(before, old.object))
      if changed and changed[1] then table.insert(tables.within(edits, table.concat(changed, " and ")), entity) end
    end
  end
  tell(news, objects.remove(record, spared), "removed")
  for _, keys in ipairs(ordered.keys(edits)) do tell(news, edits[keys], "with another " .. keys) end
end

--- Changes what differs between a Tilemap's map and this one. Gives a list of what that was, in words.
function loading.replace(record, map, version)
  local before, edition, news = documents.of(record), record._edition, {}
  if version ~= record.map_version then
    change_tiles(record, before, map, news)
    record.map_text, record.map_version = map.text, version
  end
  if record.objects_version then
    if record.objects_version ~= version then change_objects(record, before, map, news) end
    record.objects_version = version
    tell(news, objects.spawn(record), "added")
  end
  if objects.edition(record, "in doubt") ~= edition then changes.reshaped(record) end
  return news
end

--- For the setters. A Tilemap that has its map takes the other at once, or raises and stays as it is.
function loading.choose(record, file, level, solid)
  local is_other = file ~= record.file or level ~= record.level
  if record.map_text and file and (is_other or not deep.equal(solid, record.solid)) then
    local map, version = loading.need(record, file, level, solid)
    loading.check_objects(record, map)
    record.file, record.level, record.solid = file, level, solid
    if is_other then loading.replace(record, map, version) end
    changes.reshaped(record)
  elseif not record.map_text then
    record.file, record.level, record.solid = file, level, solid
  end
end

return loading
