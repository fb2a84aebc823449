-- Writes the world as a save. The same world always gives the same bytes.
local class = require "scripting.class"
local encoder = require "state.encoder"
local environment = require "scripting.environment"
local errors = require "scripting.errors"
local host = require "core.host"
local json = require "state.json"
local names = require "state.names"
local ordered = require "core.ordered"
local records = require "entities.records"
local saved_origins = require "state.saved_origins"
local sources = require "core.sources"
local tables = require "core.tables"
local world = require "state.facts"

local writing = {}

local VERSION = 1
local DEEPEST_INLINE = 24 -- JSON levels; a table below that is written among the shared ones
local MOST_PROBLEMS = 10

local object = json.object

-- What scripts have added to, changed in and taken from the globals and the libraries.
local function library_changes(encode)
  local changed, removed = object(), {}
  for name, library in ordered.pairs(names.libraries) do
    local now = name == "_G" and environment.of_the_world() or library.table
    local differences = tables.filter(now, function(key, value) return not rawequal(library.contents[key], value) end)
    if next(differences) ~= nil then
      json.add(changed, name, encode:contents(differences, name == "_G" and "the global " or name))
    end
    for key in ordered.pairs(library.contents) do
      if rawget(library.table, key) == nil then removed[#removed + 1] = { json.string(name), json.string(key) } end
    end
  end
  return changed, removed
end

-- Not the methods that the engine gives a class: those come from the moonbox that opens the save.
local function own_part(subject, section, separator)
  local parts = class.parts[subject]
  local made = {}
  for _, spec in next, parts.settings do made[spec.setter], made[spec.getter] = true, true end
  return tables.filter(parts[section], function(key, value)
    if type(value) ~= "function" or not sources.is_engine(debug.getinfo(value, "S")) then return true end
    return not (names.classes[subject] or made[key] or names.by_value[value] == "class" .. separator .. tostring(key))
  end)
end

local function class_entry(encode, subject, facts, keys)
  local parent, engine, is_own = rawget(subject, "super"), class.parts[subject].engine, not names.classes[subject]
  local members, statics = own_part(subject, "members", ":"), own_part(subject, "statics", ".")
  if not (is_own or next(members) or next(statics)) then return false end
  return object(
    "id", encode:class(subject), "name", is_own and json.string(subject.name) or nil,
    "parent", is_own and parent and encode:class(parent) or nil,
    "file", encode:value(engine.file), "key", is_own and encode:value(keys[subject]) or nil,
    "named", is_own and facts.by_name[subject.name] == subject and "true" or nil,
    "shape", is_own and engine.shape and encode:datum(engine.shape) or nil,
    "members", encode:contents(members, subject.name), "statics", encode:contents(statics, subject.name .. ".static"))
end

local function name_records(encode)
  local taken, counts = {}, {}
  local list = table.move(encode.records, 1, #encode.records, 1, {})
  table.sort(list, ordered.by_creation)
  local function name_of(record)
    local node = encode.records[record]
    if not node.name then
      local stem = record.owner and name_of(record.owner) .. "/" or record.family.name .. " "
      counts[stem] = (counts[stem] or 0) + 1
      node.name = record.id and "#" .. record.id or stem .. counts[stem]
      while taken[node.name] do node.name = node.name .. "+" end
      taken[node.name], node.body = true, json.string(node.name)
    end
    return node.name
  end
  for _, record in ipairs(list) do name_of(record) end
  return list
end

local function messages_of(facts)
  return tables.map(facts.messages, function(entry)
    return { msg = entry.msg, to = entry.target and entry.target.object }
  end)
end

-- Classes, records and values each lead to more of the others.
local function gather(encode, facts)
  local keys, entries, parts, class_count = {}, {}, {}, 0
  for key, subject in ordered.pairs(facts.notes.classes) do
    keys[subject] = key
    encode:class(subject)
  end
  local record_count = 0
  repeat
    local before = class_count + record_count
    while class_count < #encode.classes do
      class_count = class_count + 1
      entries[#entries + 1] = class_entry(encode, encode.classes[class_count], facts, keys) or nil
    end
    while record_count < #encode.records do
      record_count = record_count + 1
      local record = encode.records[record_count]
      parts[record] = { record.class and encode:class(record.class) or false, encode:record_parts(record) }
    end
  until not encode:fill() and before == class_count + record_count

  local active, lines = tables.set(facts.active), {}
  for index, record in ipairs(name_records(encode)) do
    local part = parts[record]
    lines[index] = object("name", encode.records[record], "kind", json.string(record.family.name),
      "class", part[1] or nil, "active", active[record] and "true", "data", part[2], "fields", part[3])
  end
  return entries, lines
end

local function write_world(encode, facts)
  names.note_methods()
  for _, record in ipairs(facts.active) do encode:record(record) end
  local changed, removed = library_changes(encode)
  local modules = tables.filter(facts.results, function(file) return not sources.is_built_in(file) end)
  local document = object(
    "tick", json.number(facts.tick), "random", json.number(facts.random), "seeded_with", json.string(facts.seeded_with),
    "next_id", json.number(facts.next_id), "claimed_ids", encode:datum(ordered.keys(facts.claimed_ids)),
    "worlds", encode:datum(facts.worlds), "settings", encode:datum(facts.settings, "the settings"),
    "globals", changed, "removed_globals", removed,
    "modules", encode:contents(modules, "the module "),
    "touching", encode:datum(facts.touching), "partings", encode:datum(facts.partings),
    "pushes", encode:datum(facts.pushes), "messages", encode:value(messages_of(facts), "a queued message"))
  local classes, lines = gather(encode, facts)
  json.add(document, "classes", classes)
  json.add(document, "records", lines)

  local shared = {}
  local function resolve(node, depth)
    if node.is_name or node.holders == 1 and depth < DEEPEST_INLINE and not node.number then return node.body end
    if not node.number then shared[#shared + 1], node.number = node, #shared + 1 end
    return ('{"%s": %d}'):format(node.is_cell and "$local" or "$shared", node.number)
  end
  local sections = object()
  for at = 1, #document, 2 do
    local key = document[at]
    local levels = key == "globals" and 2 or (key == "records" or key == "classes" or key == "modules") and 1 or 0
    json.add(sections, key, json.write(document[at + 1], resolve, levels, "    "))
  end
  local bodies = {}
  for index, node in ipairs(shared) do bodies[index] = json.write(node.body, resolve, 0, "") end
  json.add(sections, "shared", json.write(bodies, resolve, 1, "    "))
  return json.write(sections, resolve, 1, "  ")
end

-- A site's line ids mean nothing to another process, so they are written as files and lines.
local function site_in_words(site, places)
  local topic, ids = site:match("^(.*@)(.*)$")
  local is_whole = true
  local words = (ids or site):gsub("(%d+) ", function(id)
    if places[id] == nil then places[id] = host.line_place(math.tointeger(id)) or false end
    is_whole = is_whole and places[id]
    return (places[id] or "") .. "\n"
  end)
  return is_whole and json.string((topic and topic .. "\n" or "") .. words)
end

local function write_origin(encode, facts)
  local notes, births, draws, places = facts.notes, {}, {}, {}
  for file, made in ordered.pairs(notes.births) do
    for _, birth in ipairs(made) do
      local site, node = site_in_words(birth.site, places), birth.record and encode.records[birth.record]
      local label = birth.label or records.label(birth.record)
      local name = node and node.body or "false"
      births[#births + 1] = site and { json.string(file), site, json.string(label), name } or nil
    end
    local lines = {}
    for site, values in next, notes.draws[file] do
      local words = site_in_words(site, places)
      local list = words and encode:datum(table.move(values, 1, #values, 1, {}))
      lines[#lines + 1] = words and json.write({ json.string(file), words, list }, nil, 0, "") or nil
    end
    table.sort(lines)
    table.move(lines, 1, #lines, #draws + 1, draws)
  end
  local looked_up = json.write(tables.map(ordered.keys(notes.looked_up), json.string), nil, 0, "")
  return object("births", births, "draws", draws, "persist", json.write(encode:datum(notes.persist), nil, 0, ""),
    "looked_up", looked_up, "lists", saved_origins.write(encode, facts))
end

local function write_sources(encode, facts)
  local texts, numbers, code = {}, {}, {}
  local function number_of(source, text, role)
    local key = source .. "\0" .. text
    if not numbers[key] then
      local lines = {}
      for line in (text .. "\n"):gmatch("([^\n]*)\n") do lines[#lines + 1] = json.string(line) end
      texts[#texts + 1] = object("source", json.string(source), "role", role and json.string(role), "lines", lines)
      numbers[key] = #texts
    end
    return numbers[key]
  end
  local scene = host.scene()
  for file in ordered.pairs(facts.results) do
    local role = facts.notes.class_files[file] and "class" or file == scene and "scene" or "module"
    local text = not sources.is_built_in(file) and host.read_script(file)
    if text then number_of("@" .. file, text, role) end
  end
  for index, entry in ipairs(encode.code) do
    code[index] = ("[%d, %d]"):format(number_of(entry.source, entry.text), entry.nth)
  end
  return json.write(code, nil, 0, ""), json.write(texts, nil, 3, "  ")
end

--- What the hash is taken of: all of a save but its source texts, its notes for reloading and its plots.
function writing.world()
  local facts = world.facts()
  facts.settings = tables.filter(facts.settings, function(module) return module ~= "plots" end)
  return write_world(encoder.new(), facts)
end

function writing.save()
  local encode, facts = encoder.new(), world.facts()
  local text, problems = write_world(encode, facts), encode.problems
  if problems[1] then
    local more = #problems > MOST_PROBLEMS and ("; and %d more"):format(#problems - MOST_PROBLEMS) or ""
    local instead = encode.has_coroutine and " In place of a coroutine, use a Sequence, which is saved." or ""
    errors.refuse("it cannot hold these: %s%s. Set them to nil first, and make them again in OnLoad.%s",
      table.concat(problems, "; ", 1, math.min(#problems, MOST_PROBLEMS)), more, instead)
  end
  local origin = json.write(write_origin(encode, facts), nil, 2, "  ")
  local code, texts = write_sources(encode, facts)
  local save = object("format", '"moonbox save"', "version", json.number(VERSION), "world", text, "code", code,
    "sources", texts, "origin", origin)
  return json.write(save, nil, 1, "") .. "\n"
end

function writing.hash()
  return host.digest(writing.world())
end

return writing
