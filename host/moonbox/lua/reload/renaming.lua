-- Finds the classes that were renamed with their files, so that each stays the class of its live instances.
local class = require "scripting.class"
local classes = require "scripting.classes"
local environment = require "scripting.environment"
local lexer = require "core.lexer"
local ordered = require "core.ordered"
local outline = require "reload.outline"
local provenance = require "scripting.provenance"
local records = require "entities.records"
local tables = require "core.tables"

local renaming = {}

local ALIKE = 0.6 -- of two files' words, for one to be the other renamed

local function root_name(subject)
  return rawget(subject, "super") and root_name(subject.super) or subject.name
end

-- The classes that only `run` has, each from a file that is named after it and that only `run` has.
local function only_in(run, other)
  local keys = tables.filter(run.provenance.classes, function(key) return not other.provenance.classes[key] end)
  return tables.map(ordered.keys(keys), function(key)
    local subject = keys[key]
    local file = run.parts[subject].engine.file
    if not run.provenance.class_files[file] or other.provenance.class_files[file] then return nil end
    if file:match("([^/]*)%.lua$") ~= key then return nil end
    local tokens = lexer.tokens(run.sources.texts[file])
    local words = outline.words(tokens[1], tokens[#tokens])
    words[key], words['"' .. key .. '"'], words["'" .. key .. "'"] = nil, nil, nil
    return { name = key, root = rawget(subject, "super") and root_name(subject), words = words }
  end)
end

local function find_names(old, new)
  local names, gone = {}, only_in(old, new)
  local come = gone[1] and only_in(new, old)
  for _, before in ipairs(gone) do
    local best, most = nil, ALIKE
    for index, after in ipairs(come) do
      local similarity = before.root == after.root and outline.similarity(before.words, after.words) or 0
      if similarity > most or similarity == most and not best then best, most = index, similarity end
    end
    local name = best and table.remove(come, best).name
    if name and not provenance.classes[name] then names[before.name] = name end
  end
  return names
end

local function rename(by_key, names)
  for before, after in next, names do
    local subject = by_key[before]
    if subject then by_key[before], by_key[after], subject.name = nil, subject, after end
  end
end

--- Gives the old run's classes their new names. Gives those by the old names, and the new files by the old.
function renaming.follow(old, new)
  local names, files = find_names(old, new), {}
  rename(old.provenance.classes, names)
  for key, subject in next, old.provenance.classes do
    local twin, file = new.provenance.classes[key], old.parts[subject].engine.file
    if twin and file and not new.sources.texts[file] then files[file] = new.parts[twin].engine.file end
  end
  return names, files
end

--- Renames the live classes. What a file has made is still known by the name that the file gave it, too.
function renaming.apply(names)
  for _, made in next, next(names) and provenance.births or {} do
    for _, birth in ipairs(made) do birth.label = birth.label or records.label(birth.record) end
  end
  for before in next, names do
    for _, holder in ipairs { environment.globals, classes.by_name } do
      if class.is_class(rawget(holder, before)) then holder[before] = nil end
    end
  end
  rename(provenance.classes, names)
end

--- For a scene that has not been edited since its classes were renamed: lets a run know them by the names that it uses.
function renaming.lend_former_names(run, scene)
  local by_name = run.require("scripting.classes").by_name
  for _, birth in ipairs(provenance.births[scene] or {}) do
    local former, owner = birth.label, birth.record and birth.record.class
    local subject = former and owner and former ~= owner.name and by_name[owner.name]
    if subject then by_name[former], run.environment.globals[former] = subject, subject end
  end
end

return renaming
