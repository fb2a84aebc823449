-- Tells whether an edit to a class can change what the scene makes: by the names in the files, and by those that the
-- scene's run looked up.
-- It errs towards yes, which only costs a run of the scene.
local hooks = require "entities.hooks"
local lexer = require "core.lexer"
local outline = require "reload.outline"
local provenance = require "scripting.provenance"
local sources = require "core.sources"
local tables = require "core.tables"

local reach = {}

local AT_BIRTH = tables.set "initialize Spawn OnSpawn" -- these run for whatever names their class
local OWN_RULE = tables.copy(AT_BIRTH, tables.set(hooks.NAMES)) -- an edit to these leaves live entities their values
OWN_RULE.defaults = true

local BY_ANY_NAME = tables.set "_G _ENV load" -- code with one of these may get at any global

local function names_in(first, last)
  local names = {}
  for word in next, outline.words(first, last) do names[word:match(lexer.NAME) or ""] = true end
  names[""] = nil
  return names
end

-- The names by which other code gets at what a statement makes.
local function names_given(statement)
  local first, target = statement.first, statement.target
  if not target then return names_in(first, statement.last) end
  local holder = first.text == "function" and first.after.text or first.text
  if AT_BIRTH[target.text] then return { [holder] = true } end
  if OWN_RULE[target.text] then return {} end
  local names = names_in(first, target)
  -- A class is named all over, so its name stands only for what runs without being named.
  local is_implicit = target.text == "new" or target.text:find("^Set%u") or target.text:find("^__")
  if provenance.classes[holder] and target ~= first and not is_implicit then names[holder] = nil end
  names.static = nil
  if #(target.path or "") == 1 and first.text ~= "local" then tables.copy(BY_ANY_NAME, names) end
  return names
end

-- By text: { key, code, from, to, is_local, has_own_rule, gives, uses } for each top-level statement.
local statements = tables.memo(function(text)
  return tables.map(outline.statements(text), function(statement)
    local first, target, code = statement.first, statement.target, statement.code
    local is_declaration = code:find("^[^(]*= class %(") or code:find("^[^(]*: subclass %(")
    return {
      key = target and text:sub(first.from, target.to) or code, code = code, from = first.from, to = statement.last.to,
      is_local = first.text == "local" and not is_declaration,
      has_own_rule = is_declaration or target and OWN_RULE[target.text],
      gives = names_given(statement), uses = names_in(target and target.after or first, statement.last),
    }
  end)
end, "v")

-- Calls `visit` for each statement of a text that the other text lacks.
local function each_edited(text, other, visit)
  local known = tables.set(tables.map(statements[other], function(statement) return statement.code end))
  for _, statement in ipairs(statements[text]) do
    if not known[statement.code] then visit(statement) end
  end
end

local function mentions(text, name)
  return text:find(name, 1, true) and text:find("%f[%w_]" .. name .. "%f[^%w_]")
end

-- Follows names from the statements that give them to those that use them, until a scene or a module does.
local function is_reached(texts, edited, looked_up)
  local queue, seen = {}, {}
  local function add(file, statement)
    for name in next, statement.gives do
      local scope = statement.is_local and { [file] = texts[file] } or texts
      local key = statement.is_local and file .. " " .. name or name
      if not seen[key] then seen[key], queue[#queue + 1] = true, { name, scope } end
    end
  end
  for _, each in ipairs(edited) do add(table.unpack(each)) end
  for _, entry in ipairs(queue) do
    local name, scope = table.unpack(entry)
    if scope == texts and looked_up[name] then return true end
    for file, text in next, scope do
      if not provenance.class_files[file] and mentions(text, name) then return true end
    end
    for file, text in next, scope do
      for _, statement in ipairs(mentions(text, name) and statements[text] or {}) do
        if statement.uses[name] then add(file, statement) end
      end
    end
  end
  return false
end

--- Whether the scene may use a function or a constant that differs in these new texts of class files.
function reach.touches_scene(new_texts)
  local texts, edited = tables.filter(sources.texts, sources.is_project_file), {}
  for file, after in next, new_texts do
    local before = texts[file]
    if not (before and load(after)) then return false end
    local function note(statement) edited[#edited + 1] = not statement.has_own_rule and { file, statement } or nil end
    each_edited(before, after, note)
    each_edited(after, before, note)
    texts[file] = after
  end
  return is_reached(texts, edited, provenance.looked_up)
end

--- Whether a scene with this text may come to use any of a set of global names or methods.
function reach.scene_uses(names, scene, text)
  local texts = tables.filter(sources.texts, sources.is_project_file)
  texts[scene] = text
  return is_reached(texts, { { scene, { gives = names } } }, provenance.looked_up)
end

-- The code of the functions and constants that only `before` has, by the key of the statement that they follow.
local function deleted_statements(before, after)
  local is_kept = tables.set(tables.map(statements[after], function(statement) return statement.key end))
  local deleted, previous = {}, ""
  for _, statement in ipairs(statements[before]) do
    if is_kept[statement.key] then
      previous = statement.key
    elseif not statement.has_own_rule and statement.key ~= statement.code then
      deleted[previous] = ("%s\n%s\n"):format(deleted[previous] or "", before:sub(statement.from, statement.to))
    end
  end
  return deleted
end

--- A class file's new text, with its functions and constants as they were: only the edits that are to leave live
--- entities their values, and what is new. Nil if there are no such edits.
function reach.hooks_only(file, after)
  local before, has_any, olds = sources.texts[file], false, {}
  local news = statements[after] -- held, since the memo is weak
  local function note(statement) has_any = has_any or statement.has_own_rule end
  each_edited(after, before, note)
  each_edited(before, after, function(statement)
    note(statement)
    olds[statement.key] = not statement.has_own_rule and before:sub(statement.from, statement.to)
  end)
  local deleted, is_edited = deleted_statements(before, after), {}
  each_edited(after, before, function(statement) is_edited[statement] = true end)
  local pieces, at = { deleted[""] }, 1
  for _, statement in ipairs(news) do
    local code = is_edited[statement] and olds[statement.key] or after:sub(statement.from, statement.to)
    pieces[#pieces + 1] = after:sub(at, statement.from - 1) .. code .. (deleted[statement.key] or "")
    at, deleted[statement.key] = statement.to + 1, nil
  end
  return has_any and table.concat(pieces) .. after:sub(at) or nil
end

return reach
