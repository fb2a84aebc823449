-- The text of each script that has been compiled, for error messages, and whose each one is.
local sources = {}

sources.BUILT_IN = "<moonbox>/" -- begins the name of each built-in class file

local texts = {} -- by name: a path in the project, or "eval" or "repl"
sources.texts = texts

--- Compiles a script. Gives nil and a message for a syntax error.
function sources.compile(name, text, environment)
  texts[name] = text
  return load(text, "@" .. name, "t", environment)
end

--- The script that debug.getinfo's `source` names; nil for the engine, built-in classes and C.
function sources.script(source)
  local name = source:match("^@(.*)")
  return texts[name] and name:sub(1, #sources.BUILT_IN) ~= sources.BUILT_IN and name or nil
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

function sources.line(name, number)
  local count = 0
  for line in (texts[name] or ""):gmatch("([^\n]*)\n?") do
    count = count + 1
    if count == number then return line end
  end
  return ""
end

--- Whether any script reads or writes a field of this name.
function sources.use_field(name)
  for _, text in next, texts do
    if text:find("%." .. name .. "%f[^%w_]") then return true end
  end
  return false
end

return sources
