-- The text of each script that has been compiled, for error messages, and whose each one is.
local lexer = require "core.lexer"
local load_once = require "load_once"
local tables = require "core.tables"

local sources = {}

sources.BUILT_IN = "<moonbox>/" -- begins the name of each built-in class file

function sources.is_built_in(name)
  return name:sub(1, #sources.BUILT_IN) == sources.BUILT_IN
end

--- Whether a name is that of a project's file: not built in, and not typed.
function sources.is_project_file(name)
  return name:find("%.lua$") ~= nil and not sources.is_built_in(name)
end

local texts = {} -- by name: a path in the project, or "eval" or "repl"
sources.texts = texts

-- A closure outlives edits to its file, and a save needs the text that it came from.
sources.versions = {} -- lists of texts by debug.getinfo's `source`, the latest last
local MOST_VERSIONS, MOST_TYPED = 32, 1000 -- of a file, besides its first; of what is typed or given to `load`

function sources.remember(source, text)
  if not text:find("function", 1, true) and source:find("^@") then return end
  local versions = tables.within(sources.versions, source)
  for index, known in ipairs(versions) do
    if known == text then table.remove(versions, index) end
  end
  versions[#versions + 1] = text
  if #versions > (source:find("%.lua$") and MOST_VERSIONS or MOST_TYPED) then table.remove(versions, 2) end
end

function sources.note(name, text)
  texts[name] = text
  sources.remember("@" .. name, text)
end

--- Compiles a script. Gives nil and a message for a syntax error.
function sources.compile(name, text, environment)
  texts[name] = text
  local chunk, problem
  if sources.is_built_in(name) then
    chunk, problem = load_once(name .. text, text, "@" .. name, environment)
  else
    chunk, problem = load(text, "@" .. name, "t", environment)
  end
  if chunk then sources.note(name, text) end
  return chunk, problem and tostring(problem) -- for a text nested too deeply, it is the message handler's report
end

--- Whether a file is built in, and a word is nowhere in it.
function sources.is_without(word, name)
  return sources.is_built_in(name) and texts[name] ~= nil and not texts[name]:find(word, 1, true)
end

--- Whether what debug.getinfo describes is C, the engine, or a built-in class.
function sources.is_engine(defined)
  local source = defined.source
  return source == "=[C]" or source:find("^=engine%.") ~= nil or source:find("^@" .. sources.BUILT_IN) ~= nil
end

--- The script that debug.getinfo's `source` names; nil for the engine, built-in classes and C.
function sources.script(source)
  local name = source:match("^@(.*)")
  return texts[name] and not sources.is_built_in(name) and name or nil
end

--- The script that an error message names. Lua cuts a long name down to "...its/end.lua".
function sources.expand(shown)
  if texts[shown] then return shown end
  local ending = shown:match("^%.%.%.(.+)")
  if not ending then return nil end
  for name in next, texts do
    if name:sub(-#ending) == ending then return name end
  end
end

local starts = setmetatable({}, { __mode = "v" }) -- where each line of a text starts, by the text

--- Some lines of a script, without their indentation.
function sources.lines(name, first, last)
  local text = texts[name] or ""
  local at = starts[text]
  if not at then
    at = { 1 }
    for position in text:gmatch("\n()") do at[#at + 1] = position end
    starts[text] = at
  end
  return (text:sub(at[first] or #text + 1, (at[last + 1] or 0) - 1):gsub("%f[^\n\0] +", ""))
end

function sources.line(name, number)
  return texts[name] and sources.lines(name, number, number):gsub("\n$", "") or ""
end

local fields = setmetatable({}, { __mode = "v" }) -- what `fields_in` gave, by the text

-- The fields and methods that a text names, and those of them that it reads. A string may be a key or an expression.
local function fields_in(text)
  local used, read, previous, field, is_defining = {}, {}, nil, nil, false
  for kind, word in lexer.scan(text .. "\n;") do
    if field and word ~= "=" then read[field] = true end
    is_defining = word == "function" or is_defining and word ~= "("
    field = previous == "." and word
    if (field or previous == ":") and not is_defining then used[word] = true end
    if kind == "string" then
      used[word:sub(2, -2)] = true
      for mark, name in word:gmatch("([.:\"'])(" .. lexer.NAME .. ")") do
        used[name], read[name] = true, read[name] or mark == "."
      end
    end
    previous = word
  end
  return { used = used, read = read }
end

local function is_among(which, name, counts_built_in)
  for file, text in next, texts do
    if (counts_built_in or not sources.is_built_in(file)) and text:find(name, 1, true) then
      local found = fields[text] or fields_in(text)
      fields[text] = found
      if found[which][name] then return true end
    end
  end
  return false
end

--- Whether any script has a field of this name other than before an equals sign.
function sources.reads(name)
  return is_among("read", name, false)
end

--- Whether any script reads, writes or calls a field of this name. Defining a method is none of these.
function sources.uses(name, is_projects_only)
  return is_among("used", name, not is_projects_only)
end

return sources
