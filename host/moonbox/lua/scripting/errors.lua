-- Catches what scripts raise, and turns it into a message with a place and a fix, or a report for the host.
local fault = require "core.fault"
local guard = require "core.guard"
local hints = require "scripting.hints"
local host = require "core.host"
local sources = require "core.sources"

local errors = {}

errors.of_trial = nil -- in a trial run, a list of all that were logged

local TRACEBACK_LINES = 8
local NO_MEMORY = "not enough memory"
local REPORT = {} -- the metatable of reports

local function with_hint(message, hint)
  if not hint or message:find(hint, 1, true) then return message end
  return message .. (message:find("[.?!]$") and " " or ". ") .. hint
end

-- Splits "file:line: message". A place inside the engine is dropped.
local function split(text)
  local shown, line, message = text:match("^([^\n]-):(%d+): (.*)$")
  local file = shown and sources.expand(shown)
  if file then return file, tonumber(line), message end
  return nil, nil, shown and shown:find("^engine%.") and message or text
end

local function diagnose(text)
  local file, line, message = split(text)
  local running_file, running_line = fault.caller()
  if running_file and not (file and sources.script("@" .. file)) then file, line = running_file, running_line end
  if file and file == running_file and line == running_line then
    message = with_hint(message, hints.for_error(message, sources.line(file, line)))
  end
  return file, line, message
end

--- A message handler for a script's own pcall: it adds the fix, and leaves other values alone.
function errors.explain(raised)
  if debug.getmetatable(raised) == REPORT then return tostring(raised) end
  if type(raised) ~= "string" or not raised:find("^[^\n]-:%d+: ") then return raised end
  local file, line, message = diagnose(raised)
  return file and ("%s:%d: %s"):format(file, line, message) or raised
end

local function traceback()
  local lines = {}
  for level = 2, 100 do
    local frame = debug.getinfo(level, "Sln")
    if not frame or #lines == TRACEBACK_LINES then break end
    local file = sources.script(frame.source)
    if file then
      local within = frame.name and frame.name ~= "?" and " in " .. frame.name or ""
      local line = ("%s:%d%s"):format(file, frame.currentline, frame.what == "main" and "" or within)
      if line ~= lines[#lines] then lines[#lines + 1] = line end
    end
  end
  return table.concat(lines, "\n")
end

local function text_of(raised)
  return type(raised) == "string" and raised or "error raised with " .. fault.show(raised)
end

local last_passed = {}

--- What `coroutine.wrap` raises for an error inside it. As in Lua, a text gains the place of the frame that resumed.
function errors.passed_on(raised, frame)
  local is_script = frame and frame.currentline > 0 and not sources.is_engine(frame)
  if type(raised) ~= "string" or raised == NO_MEMORY or guard.stop or not is_script then return raised end
  local text = ("%s:%d: %s"):format(frame.short_src, frame.currentline, raised)
  last_passed = { [text] = last_passed[raised] or raised }
  return text
end

--- A message handler that gives a report: { file, line, message, traceback }.
function errors.capture(raised)
  if debug.getmetatable(raised) == REPORT then return raised end
  local file, line, message = diagnose(text_of(last_passed[raised] or raised)) -- the first place is where to look
  return setmetatable({ file = file, line = line, message = message, traceback = traceback() }, REPORT)
end

--- What xpcall gave with `capture` as its handler, as a report. Lua skips the handler when memory runs out.
--- A report with no place gets that of `culprit`, a function: a tail call leaves no trace of its caller.
function errors.report(caught, culprit)
  if caught == NO_MEMORY then caught = guard.out_of_memory() end
  if debug.getmetatable(caught) ~= REPORT then caught = setmetatable({ message = text_of(caught) }, REPORT) end
  local defined = not caught.file and type(culprit) == "function" and debug.getinfo(culprit, "S")
  if defined and sources.script(defined.source) then
    caught.file, caught.line = sources.script(defined.source), math.max(defined.linedefined, 1)
  end
  return caught
end

--- A report of what `sources.compile` said.
function errors.syntax(file, text)
  local _, line, message = split(text)
  if not line then return errors.in_file(file, text) end
  message = with_hint(message, hints.for_syntax(message, sources.line(file, line)))
  return setmetatable({ file = file, line = line, message = message }, REPORT)
end

--- Another engine's report, as this one's.
function errors.adopt(report)
  return setmetatable(report, REPORT)
end

--- Ends a request of the host's with a reason that it is to pass on, as Python's Refusal.
function errors.refuse(format, ...)
  error(setmetatable({ message = format:format(...), is_refusal = true }, REPORT), 0)
end

--- A report about a whole file.
function errors.in_file(file, message)
  return setmetatable({ file = file, line = file and 1, message = message }, REPORT)
end

function REPORT.__tostring(report)
  return report.file and ("%s:%d: %s"):format(report.file, report.line, report.message) or report.message
end

--- Hands the host an error that has no caller to go to, with the entity's record and the hook, if any.
function errors.log(report, record, hook)
  if errors.of_trial then
    table.insert(errors.of_trial, report)
    record, hook = nil, nil -- they are not the live ones
  end
  local context = record and ("in %s #%d"):format(record.class.name, record.id)
  if hook then
    context = ("%s %s is suspended until the next reload"):format(context and context .. ", whose" or "this", hook)
  end
  host.log_error(report.message, report.file, report.line, report.traceback, record and record.id, context)
end

return errors
