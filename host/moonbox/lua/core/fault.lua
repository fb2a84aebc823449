-- Raises errors and warnings at the line of the script that caused them, however deep in the engine they are found.
local host = require "core.host"
local sources = require "core.sources"

local fault = {}

local DEEPEST = 40 -- calls between a script and the engine's innermost function

--- The file, line and stack level (as the caller counts) of the innermost script that is running.
function fault.caller()
  for level = 2, DEEPEST do
    local frame = debug.getinfo(level, "Sl")
    if not frame then return nil end
    local file = sources.script(frame.source)
    if file then return file, frame.currentline, level - 1 end
  end
end

--- The upvalues and then the locals of the innermost script, each as { name, value }.
function fault.variables()
  local found, _, _, level = {}, fault.caller()
  if not level then return found end
  local running = debug.getinfo(level, "fu")
  for index = 1, running.nups do found[index] = { debug.getupvalue(running.func, index) } end
  while debug.getlocal(level, #found - running.nups + 1) do
    found[#found + 1] = { debug.getlocal(level, #found - running.nups + 1) }
  end
  return found
end

local blame, blame_subject

local BLAMING = { __close = function(outer) blame, blame_subject = outer[1], outer[2] end }

--- Until the result is closed, errors go to the file and line that `find(subject)` gives, if it gives any.
function fault.blaming(find, subject)
  local outer = setmetatable({ blame, blame_subject }, BLAMING)
  blame, blame_subject = find, subject
  return outer
end

--- The file and line that `blaming` has named, if any.
function fault.blamed()
  if blame then return blame(blame_subject) end
end

local function placed(message)
  local file, line = fault.blamed()
  if not file then file, line = fault.caller() end
  return file and ("%s:%d: %s"):format(file, line, message) or message
end

function fault.raise(format, ...)
  error(placed(format:format(...)), 0)
end

local warned = {}

--- Warns once for each `topic`.
function fault.warn(topic, format, ...)
  if warned[topic] then return end
  warned[topic] = true
  host.warn(placed("warning: " .. format:format(...)))
end

local function show_list(list)
  local shown = {}
  for index = 1, math.min(rawlen(list), 4) do
    local item = rawget(list, index)
    shown[index] = type(item) == "table" and "{...}" or fault.show(item)
  end
  if rawlen(list) > 4 or rawlen(list) == 0 and next(list) then shown[#shown + 1] = "..." end
  return "{" .. table.concat(shown, ", ") .. "}"
end

--- A value, short enough for a message.
function fault.show(value)
  local lua_type = type(value)
  if lua_type == "string" then return ('"%s"'):format(#value > 60 and value:sub(1, 57) .. "..." or value) end
  if lua_type == "number" then return value ~= value and "NaN" or ("%.10g"):format(value) end
  if lua_type == "function" then return "a function" end
  if lua_type == "thread" then return "a coroutine" end
  if lua_type ~= "table" then return tostring(value) end
  local meta = debug.getmetatable(value)
  if not (meta and rawget(meta, "__tostring")) then return show_list(value) end
  local ok, text = pcall(tostring, value)
  return ok and text or "a table"
end

--- Several values, as they were passed.
function fault.show_all(...)
  local shown = {}
  for index = 1, math.min(select("#", ...), 6) do shown[index] = fault.show((select(index, ...))) end
  return shown[1] and table.concat(shown, ", ") or "nothing"
end

return fault
