-- Builds the world of a save, in an engine that has only its built-in classes. It runs none of the save's code.
local class = require "scripting.class"
local decoder = require "state.decoder"
local environment = require "scripting.environment"
local errors = require "scripting.errors"
local fault = require "core.fault"
local guard = require "core.guard"
local names = require "state.names"
local property = require "entities.property"
local provenance = require "scripting.provenance"
local records = require "entities.records"
local saved_origins = require "state.saved_origins"
local shapes = require "physics.shapes"
local state = require "core.state"
local tables = require "core.tables"
local validators = require "scripting.validators"
local world = require "state.facts"

local reading = {}

local damaged = decoder.damaged

local NONE = {}
local MOTION = { "x", "y", "angle", "vx", "vy", "spin" }

local function whole(value, what)
  return validators.count.parse(value) or damaged("%s is %s", what, fault.show(value))
end

-- A class that was typed at the REPL is filled anew, so that the REPL's global for it stays good.
local function make_classes(decode, entries, facts)
  local by_id = {}
  for _, entry in ipairs(entries) do by_id[entry.id] = entry end
  local function make(entry, depth)
    if decode.classes[entry.id] or not entry.name then return end
    if depth > #entries then damaged("%s is its own ancestor", entry.name) end
    if by_id[entry.parent] then make(by_id[entry.parent], depth + 1) end
    local parent = entry.parent and decode:class(entry.parent)
    local typed = not entry.key and environment.typed[entry.name] and rawget(environment.globals, entry.name)
    local subject = class.is_class(typed) and typed.name == entry.name and typed.super == parent and typed
      or class.new(entry.name, parent)
    decode.classes[entry.id], class.parts[subject].engine.file = subject, entry.file
    if entry.shape then shapes.build_in(subject, entry.shape.kind, entry.shape.keys) end
    if entry.key then facts.notes.classes[entry.key] = subject end
    if entry.named then facts.by_name[entry.name] = subject end
  end
  for _, entry in ipairs(entries) do make(entry, 0) end
end

local function make_records(decode, entries)
  for _, entry in ipairs(entries) do
    local family = records.families[entry.kind]
    if not family or family.is_numbered then damaged("%s is of the unknown kind %s", entry.name, entry.kind) end
    if decode.records[entry.name] then damaged("it has two records named %s", entry.name) end
    local object = setmetatable({}, entry.class and class.parts[decode:class(entry.class)].lookup)
    decode.records[entry.name] = records.new(family, object, {})
  end
end

local function fill_record(decode, record, entry)
  for key, piece in next, entry.data do
    local is_reserved = record.family.derived[key] or rawget(record, key) ~= nil or key == "family"
    if is_reserved then damaged("%s has the key %s", entry.name, key) end
    local spec = record.class and property.with_setters(record.class)[key]
    local is_endless = type(piece) == "table" and piece["$float"] == "inf" and (spec or key == "slots")
    record[key] = (records.SCRIPT_KEYS[key] or is_endless) and decode:value(piece) or decode:datum(piece)
  end
  decode:fill(record.object, entry.fields or NONE)
  if record.family ~= records.ENTITY then return end
  if not class.descends(record.class, environment.built_in.Entity) then damaged("%s is no entity", entry.name) end
  for _, key in ipairs(MOTION) do
    if type(record[key]) ~= "number" then damaged("%s's %s is %s", entry.name, key, fault.show(record[key])) end
    record[key] = record[key] + 0.0
  end
  record.id = whole(record.id, entry.name .. "'s id")
end

-- A setting must be one that its setter would take.
local function check_settings(record, name)
  for key, spec in next, record.class and property.with_setters(record.class) or NONE do
    local is_set = rawget(record, key) ~= nil or rawget(record, key .. "_x") ~= nil
    if is_set and not (record.id and (key == "shapes" or key == "angle")) then
      local stored = rawget(record, key)
      local values = (stored == nil or type(stored) == "table") and { spec.get(record) } or { stored }
      if spec.check.parse(table.unpack(values)) == nil and stored ~= false then
        damaged("%s's %s needs %s, and is %s", name, key, spec.check.needs, fault.show_all(table.unpack(values)))
      end
    end
  end
end

local function check_records(decode, facts)
  for name, record in next, decode.records do
    if not record.removed_at then check_settings(record, name) end
    if record.family.is_sound and not record.family.is_sound(record) then damaged("%s makes no sense", name) end
  end
  for number, each in ipairs(facts.worlds) do
    if each.number ~= number then damaged("its worlds are not numbered in order") end
  end
  if not facts.worlds[1] then damaged("it has no world") end
  for _, record in ipairs(facts.active) do
    local id = record.id
    if id and (state.by_id[id] ~= record or id >= facts.next_id and not facts.claimed_ids[id]) then
      damaged("the id %d is not the one entity's alone", id)
    end
  end
  if state.count > guard.limits.entities then errors.refuse("it has more entities than --max-entities allows") end
end

local function site_from_words(words)
  local topic, lines = words:match("^([^\n]*@)\n(.*)$")
  local innermost
  local site = (lines or words):gsub("([^\n]*):(%d+)\n", function(file, line)
    innermost = provenance.line_id(file, math.tointeger(line))
    return innermost .. " "
  end)
  return (topic or "") .. site, innermost or 0
end

local function read_origin(decode, notes, saved)
  for _, entry in ipairs(saved.births) do
    local file, words, label, name = table.unpack(entry)
    local site = site_from_words(decode:value(words))
    local birth = { site = site, label = label, record = name and decode:record(name) }
    table.insert(notes.births[decode:value(file)], birth)
  end
  for _, entry in ipairs(saved.draws) do
    local site, line = site_from_words(decode:value(entry[2]))
    notes.draws[decode:value(entry[1])][site] = decode:fill({ line = line }, entry[3])
  end
  notes.persist, notes.looked_up = decode:value(saved.persist), tables.set(decode:value(saved.looked_up or NONE))
end

local function read_files(decode, facts)
  for number, entry in ipairs(decode.save.sources) do
    if entry.role then
      local source, text = decode:text(number)
      local file = source:sub(2)
      facts.texts[file], facts.notes.class_files[file] = text, entry.role == "class" or nil
      facts.notes.births[file], facts.notes.draws[file] = {}, {}
    end
  end
end

local function read_globals(decode, saved)
  for _, entry in ipairs(saved.removed_globals) do rawset(names.libraries[entry[1]].table, entry[2], nil) end
  for name, piece in next, saved.globals do
    local library, changes = names.libraries[name].table, decode:fill({}, piece)
    for key, value in next, changes do
      rawset(library, key, value)
      if name == "_G" then environment.typed[key] = nil end
    end
  end
end

local function read_facts(decode, facts, saved)
  facts.tick, facts.next_id = whole(saved.tick, "its tick"), whole(saved.next_id, "its next id")
  facts.random = math.tointeger(decode:value(saved.random)) or damaged("its random state is no integer")
  facts.seeded_with, facts.claimed_ids = tostring(saved.seeded_with), {}
  for _, id in ipairs(decode:datum(saved.claimed_ids)) do facts.claimed_ids[id] = true end
  for _, key in ipairs { "worlds", "touching", "partings", "pushes" } do facts[key] = decode:datum(saved[key]) end
  decode:fill(facts.settings, saved.settings, decode.datum)
  decode:fill(facts.results, saved.modules)
end

local function queued(messages)
  return tables.map(messages, function(entry)
    return { msg = entry.msg, type = entry.msg.type, target = records.find(records.ENTITY, entry.to), chain = 1 }
  end)
end

--- `save` is the parsed file. Gives the facts, installed; raises, having made a mess, if the save is bad.
function reading.read(save)
  local decode, saved, facts = decoder.new(save), save.world, world.facts()
  world.clear()
  read_files(decode, facts)
  make_classes(decode, saved.classes, facts)
  make_records(decode, saved.records)

  facts.active = {}
  for _, entry in ipairs(saved.records) do
    local record = decode.records[entry.name]
    fill_record(decode, record, entry)
    if entry.active and not record.removed_at then table.insert(facts.active, record) end
    if record.id and not entry.active then record.removed_at = record.removed_at or -1 end
  end
  for _, entry in ipairs(saved.classes) do
    local parts = class.parts[decode:class(entry.id)]
    decode:fill(parts.members, entry.members)
    decode:fill(parts.statics, entry.statics)
    if parts.members.__gc ~= nil then damaged("%s has __gc", entry.id) end
  end
  read_facts(decode, facts, saved)
  read_globals(decode, saved)
  read_origin(decode, facts.notes, save.origin)
  local messages = decode:value(saved.messages)
  decode:finish()
  provenance.origins = { start = { tables = saved_origins.read(save.origin.lists or NONE, facts) }, edited = {} }
  facts.messages = queued(messages)

  world.install(facts)
  check_records(decode, facts)
  return facts
end

return reading
