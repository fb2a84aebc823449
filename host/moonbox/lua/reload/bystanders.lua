-- Finds the class files that a comparison of classes can do without: those that only declare their own class, where
-- no file that runs needs that class, and the edit cannot change it.
local lexer = require "core.lexer"
local outline = require "reload.outline"
local provenance = require "scripting.provenance"
local sources = require "core.sources"
local tables = require "core.tables"

local bystanders = {}

local HARMLESS = tables.set "class require" -- calls
local SEES_ALL = { "subclasse", "_G", "_ENV" } -- a file with one of these may know of a class without naming it

local function is_harmless(callee)
  local path = callee.path
  return path and (#path == 1 and HARMLESS[path[1]] or path[1] == "math" and not callee.text:find("^random"))
end

-- Whether what ends at a token is a new local, the class, or a member of the class.
local function is_own(last, name)
  local path = last.path or last.before.text == ":" and last.before.before.path
  if not path then return false end
  local first = path.first
  while first.before.text == "," do first = first.before.before end
  if first.before.text == "local" or first.before.before.text == "local" and first.before.text == "function" then
    return true
  end
  return first == path.first and path[1] == name and #path <= (path[2] == "static" and 3 or last.path and 2 or 1)
end

-- { reads: the names outside its functions, only_declares }
local function read(name, text)
  local functions, tokens = outline.functions(text)
  local reads, only_declares, bodies, token, braces = {}, true, {}, tokens[1] or {}, 0
  for _, each in ipairs(functions[1].children) do bodies[each.first] = each end
  while token.from do
    local body, word = bodies[token], token.text
    braces = braces + (word == "{" and 1 or word == "}" and -1 or 0)
    local target = body and body.name_end or word == "=" and braces == 0 and token.before
    if target and not is_own(target, name) or outline.is_call(token) and not is_harmless(token.before) then
      only_declares = false
    end
    if word == "class" and token.after.after.text:sub(2, -2) ~= name then only_declares = false end
    reads[word], token = token.kind == "name" or nil, (body and body.last or token).after
  end
  return { reads = reads, only_declares = only_declares }
end

local known = {} -- by file, what `read` gave for the text that was asked about last

local function class_name(file)
  return file:match("([^/]*)%.lua$")
end

local function describe(file, text)
  if not known[file] or known[file].text ~= text then
    known[file] = load(text) and read(class_name(file), text) or { reads = {} }
    known[file].text = text
    for _, word in ipairs(SEES_ALL) do known[file].sees_all = known[file].sees_all or text:find(word, 1, true) end
  end
  return known[file]
end

-- Adds to a set of files all that they lead to. `leads[file]` is a list.
local function spread(files, leads)
  local queue = {}
  for file in next, files do queue[#queue + 1] = file end
  for _, file in ipairs(queue) do
    for _, other in ipairs(leads(file) or {}) do
      if not files[other] then files[other], queue[#queue + 1] = true, other end
    end
  end
  return files
end

--- Reads the files ahead of need.
function bystanders.prepare()
  for file, text in next, sources.texts do
    if sources.is_project_file(file) and provenance.class_files[file] then describe(file, text) end
  end
end

--- The set of those among `files`. `edited` has the new texts of the class files that differ.
function bystanders.find(files, edited, scene)
  local by_name, needs, readers, active = {}, {}, {}, {}
  for _, file in ipairs(files) do by_name[class_name(file)] = file end

  local function note(file, text)
    local found = describe(file, text)
    active[file] = active[file] or not (found.only_declares and provenance.class_files[file]) or nil
    for name in next, found.reads do
      if by_name[name] then
        table.insert(tables.within(needs, file), by_name[name])
        table.insert(tables.within(readers, by_name[name]), file)
      end
    end
    return not found.sees_all
  end
  for file, text in next, sources.texts do
    if sources.is_project_file(file) and file ~= scene and not note(file, text) then return {} end
  end
  for file, text in next, edited do
    if not note(file, text) or active[file] then return {} end
  end

  -- A file that calls anything may run any function that it can get at.
  spread(active, function(file)
    local named = {}
    for word in (sources.texts[file] .. " " .. (edited[file] or "")):gmatch(lexer.NAME) do
      named[#named + 1] = by_name[word]
    end
    return named
  end)
  local running = tables.copy(active, spread(tables.copy(edited), function(file) return readers[file] end))
  spread(running, function(file) return needs[file] end)
  return tables.set(tables.map(files, function(file) return not running[file] and sources.texts[file] and file end))
end

return bystanders
