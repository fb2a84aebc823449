-- Finds the statements that a comparison of scenes can do without: unedited ones that only place entities, from
-- constants and with no script's code, in a scene that never looks for entities.
local class = require "scripting.class"
local environment = require "scripting.environment"
local heap = require "state.heap"
local ordered = require "core.ordered"
local outline = require "reload.outline"
local provenance = require "scripting.provenance"
local reach = require "reload.reach"
local sources = require "core.sources"
local tables = require "core.tables"

local scenery = {}

local globals = environment.globals

local LOOKS = tables.set "Entities Query Raycast RaycastAll GetContacts Hash _G _ENV" -- at what it was not given
local PURE = tables.set "math ipairs pairs CreateEntity"
local IMPURE = tables.set "function return goto randomseed id"
local SEEDS_FROM = tables.set "math os" -- a top level reads the same time in each run
local RUNS_UNNAMED = tables.set "initialize Spawn OnSpawn HandleMessage new allocate"
local LEAVES_ALONE = tables.set "{ ( ) ," -- after a class's name

local function unquoted(token)
  return token.kind == "string" and token.text:sub(2, -2) or token.text
end

-- Gives a statement the sets of its `words`, its `own` variables, the `free` ones that it reads, and those of them
-- that it `handles` (does more with than call or pass) and that it may have `assigned`. It `is_pure` if it assigns
-- nothing but new locals.
local function analyse(statement)
  local words, own, free, handles, assigned = {}, {}, {}, {}, {}
  local token, braces, is_declaring, is_pure = statement.first, 0, false, true
  while token.from and token.from <= statement.last.from do
    local word, path = token.text, token.path
    words[unquoted(token)], braces = true, braces + (word == "{" and 1 or word == "}" and -1 or 0)
    local is_variable = path and path.first == token and not (braces > 0 and token.after.text == "=")
    if is_variable and is_declaring then
      own[word], is_pure = true, is_pure and rawget(globals, word) == nil
    elseif is_variable and not own[word] then
      free[word] = true
      local after = path.last.after.text
      assigned[word] = assigned[word] or after == "=" or after == "," and braces == 0 or token.before.text == "function"
      handles[word] = handles[word] or word ~= "math" and not LEAVES_ALONE[token.after.text] or after == "="
    end
    if word == "CreateEntity" then -- its class may be given by name
      local named = token.after.after
      free[unquoted(named)], is_pure = true, is_pure and class.is_class(rawget(globals, unquoted(named)))
        and LEAVES_ALONE[named.after.text]
    end
    if IMPURE[word] or word == "=" and braces == 0 and not is_declaring then is_pure = false end
    is_declaring, token = word == "local" or word == "for" or is_declaring and (path or word == ","), token.after
  end
  statement.words, statement.own, statement.free = words, own, free
  statement.handles, statement.assigned, statement.is_pure = handles, assigned, is_pure
  return statement
end

-- The keys under which a script has put a function, in a class and its ancestors or in a library.
local function scripted_keys(holder)
  local all = class.is_class(holder) and tables.copy(class.flat(holder, "members"), class.flat(holder, "statics"))
  return tables.filter(all or holder, function(_, value)
    return type(value) == "function" and not heap.is_engine(value)
  end)
end

-- Whether a statement can use a global without running a script's function.
local function is_plain(scripted, name, words)
  local value = rawget(globals, name)
  if PURE[name] and type(value) == "function" then return heap.is_engine(value) end
  if not (PURE[name] or class.is_class(value) and class.descends(value, environment.built_in.Entity)) then
    return false
  end
  if not PURE[name] and class.descends(value, environment.built_in.Tilemap) then return false end -- it makes others
  for key in next, scripted[value] do
    if words[key] or RUNS_UNNAMED[key] or tostring(key):find("^Set") or tostring(key):find("^__") then return false end
  end
  return true
end

-- The top-level locals by name: the code that declares a constant, or else false.
local function find_locals(statements)
  local locals = {}
  for _, statement in ipairs(statements) do
    for name in next, statement.declares and statement.own or {} do
      locals[name] = locals[name] == nil and statement.is_pure and not next(statement.free) and statement.code
    end
  end
  return locals
end

local function only_places(statement, locals, scripted)
  if not statement.is_pure or statement.declares then return false end
  for name in next, statement.own do
    if locals[name] ~= nil then return false end
  end
  for name in next, statement.free do
    local is_global = locals[name] == nil and not statement.handles[name]
    if not (locals[name] or is_global and is_plain(scripted, name, statement.words)) then return false end
  end
  return true
end

-- All that decides the seed after a statement, given that before it; false if that cannot be told from the text.
local function seed_after(statement, seed, locals, changeable)
  if not (seed and statement.words.randomseed) then return seed end
  if statement.words["function"] then return false end
  for _, name in ipairs(ordered.keys(statement.free)) do
    if changeable[name] or not (locals[name] or SEEDS_FROM[name]) then return false end
    seed = seed .. (locals[name] or "")
  end
  return seed .. statement.code
end

local function is_seeded_elsewhere(scene)
  for file, text in next, sources.texts do
    if file ~= scene and sources.is_project_file(file) and text:find("randomseed", 1, true) then return true end
  end
  return false
end

-- The statements of a text that only place entities, by all that decides which: their lines, code, constants
-- and seed.
local function find_placings(text, setup)
  local statements, scripted = tables.map(outline.statements(text), analyse), tables.memo(scripted_keys)
  local locals, changeable, placings = find_locals(statements), {}, {}
  for _, statement in ipairs(statements) do
    statement.only_places = only_places(statement, locals, scripted)
    for name in next, statement.only_places and {} or statement.free do
      local is_scalar = locals[name] and not locals[name]:find("{", 1, true)
      local may_change = statement.assigned[name] and locals[name]
        or not is_scalar and (locals[name] or statement.handles[name] and name ~= "os")
      changeable[name] = changeable[name] or may_change
    end
  end
  local seed = not is_seeded_elsewhere(setup.scene) and ""
  for _, statement in ipairs(statements) do
    local key, is_fixed = { statement.code }, statement.only_places
    for name in next, statement.free do key[#key + 1], is_fixed = locals[name], is_fixed and not changeable[name] end
    seed = seed_after(statement, seed, locals, changeable)
    if statement.words.random then key[#key + 1], is_fixed = seed, is_fixed and seed end
    if is_fixed then
      statement.ids = table.move(setup.line_ids, statement.first.line, statement.last.line, 1, {})
      table.sort(key)
      placings[table.concat(statement.ids, " ") .. table.concat(key, "\n")] = statement
    end
  end
  return placings
end

-- A text without some statements, in which every line is where it was.
local function without(text, statements)
  table.sort(statements, function(a, b) return a.first.from < b.first.from end)
  local pieces, at = {}, 1
  for _, statement in ipairs(statements) do
    local from, to = statement.first.from, statement.last.to
    pieces[#pieces + 1], at = text:sub(at, from - 1) .. ";" .. text:sub(from, to):gsub("[^\n]+", ""), to + 1
  end
  return table.concat(pieces) .. text:sub(at)
end

--- Gives each setup the `abridged` text of its scene, if there is any scenery. Gives the set of its lines' ids.
function scenery.leave_out(old_setup, new_setup, after)
  local scene, olds, news, lines = new_setup.scene, {}, {}, {}
  local before = sources.texts[scene]
  if not (before and load(after)) or reach.scene_uses(LOOKS, scene, before .. "\n" .. after) then return lines end
  local earlier = find_placings(before, old_setup)
  for key, statement in next, next(earlier) and find_placings(after, new_setup) or {} do
    if earlier[key] then
      olds[#olds + 1], news[#news + 1] = earlier[key], statement
      tables.copy(tables.set(statement.ids), lines)
    end
  end
  if olds[1] then old_setup.abridged, new_setup.abridged = without(before, olds), without(after, news) end
  return lines
end

--- What these lines of the scene made and drew in the live world, as provenance has it; nil if there are none.
function scenery.notes(scene, lines)
  if not next(lines) then return nil end
  local is_theirs = tables.memo(function(site) return lines[tonumber(site:match("^%d+")) or 0] or false end)
  return {
    births = tables.map(provenance.births[scene], function(birth) return is_theirs[birth.site] and birth end),
    draws = tables.filter(provenance.draws[scene], function(site) return is_theirs[site:match(".*@(.*)")] end),
  }
end

--- Puts those notes back, after a merge has replaced the scene's.
function scenery.restore(scene, notes)
  local births = provenance.births[scene]
  table.move(notes.births, 1, #notes.births, #births + 1, births)
  tables.copy(notes.draws, provenance.draws[scene])
end

return scenery
