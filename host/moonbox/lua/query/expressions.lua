-- Works out a query's `x`, which is a function of the entity or a Lua expression, for a list of records.
local columns = require "query.columns"
local environment = require "scripting.environment"
local errors = require "scripting.errors"
local expression_names = require "query.expression_names"
local expression_text = require "query.expression_text"
local fault = require "core.fault"
local guard = require "core.guard"
local hints = require "scripting.hints"
local host = require "core.host"
local sources = require "core.sources"
local state = require "core.state"
local validators = require "scripting.validators"

local expressions = {}

local MOST_KEPT = 1000 -- compiled expressions; a script may build a new text in every tick
local LACKS = {} -- stands for the error of an entity that lacks a field

local globals = environment.globals
local compiled, compiled_count = {}, 0 -- { run, names } by text

expressions.moment = nil -- { tick, time }, in a question that spans ticks

local MOMENT = setmetatable({}, { __close = function() expressions.moment = nil end })

--- Lets expressions read `tick` and `time`, until the result is closed.
function expressions.at_this_tick()
  expressions.moment = { tick = state.tick, time = state.tick / 60 }
  return MOMENT
end

local function elsewhere(record, name)
  local value = expressions.moment and expressions.moment[name] or rawget(globals, name)
  if value == nil then return columns.setting(record, name) end
  return value
end

local function name_of(value)
  return type(value) == "table" and rawget(value, "name") or value
end

local function present(value)
  if value == nil then error(LACKS) end
  return value
end

local function without_place(message)
  return (message:gsub("^query:%d+: ", ""))
end

local function need_well_formed(call, text)
  local _, problem = load("return " .. text, "=query", "t")
  if not problem and load("return (" .. text .. "\n)", "=query", "t") then return end
  problem = problem and without_place(problem) or "it needs to be one expression"
  local hint = problem:find("near '='$") and not text:find("!=") and "To compare, write ==."
  fault.raise('%s cannot read "%s": %s. %s', call, text, problem,
    hint or hints.for_syntax(problem, text) or 'Write Lua, such as "hp < 10".')
end

local function compile(call, text)
  if compiled[text] then return compiled[text] end
  need_well_formed(call, text)
  local source, names = expression_text.translate(text)
  local chunk, problem = load(source, "=query", "t", globals)
  if not chunk then fault.raise('%s cannot read "%s": %s.', call, text, without_place(problem)) end
  if compiled_count == MOST_KEPT then compiled, compiled_count = {}, 0 end
  compiled[text] = { run = chunk(columns.read, elsewhere, present, name_of), names = names }
  compiled_count = compiled_count + 1
  return compiled[text]
end

--- Gives `x` back, or raises if it is neither a function nor a well-formed expression.
function expressions.check(call, x)
  if type(x) == "string" then
    compile(call, x)
  elseif type(x) ~= "function" then
    validators.reject(call, { needs = 'a function or an expression in quotes, such as "hp"' }, nil, x)
  end
  return x
end

local function anyone_has(name)
  for _, record in ipairs(state.entities) do
    if not record.removed_at and columns.field(record, name) ~= nil then return true end
  end
  return false
end

local function is_typed()
  if guard.depth > 0 then return false end
  local file = fault.caller()
  return not file or file == "repl" or file == "eval"
end

local hinted = {} -- what has been said about the line that is running

local function hint_once(text)
  if not hinted[text] then host.warn(text) end
  hinted[text] = true
end

--- Call before each typed line.
function expressions.forget_hints()
  hinted = {}
end

local vetted = {} -- the names that scripts' queries have used

--- Says so if no entity has a field. In a script that may be only for now, so there it takes a likely typo to warn.
function expressions.vet_name(name)
  if expressions.moment or name == "tick" or name == "time" then return end
  if state.count == 0 or vetted[name] and not is_typed() then return end
  vetted[name] = vetted[name] or not is_typed()
  if columns.read[name] or rawget(globals, name) ~= nil or anyone_has(name) then return end
  local names = expression_names.all()
  if names[name] then return end
  local suggestion = expression_names.suggest(name, names)
  if is_typed() then
    hint_once(("No entity has %s, and it is not a global.%s"):format(name, suggestion))
  elseif suggestion ~= "" then
    fault.warn("query " .. name, "no entity has %s.%s", name, suggestion)
  end
end

--- Does that for each name in `x`, if it is an expression.
function expressions.vet(call, x)
  if type(x) ~= "string" then return end
  for _, name in ipairs(compile(call, x).names) do expressions.vet_name(name) end
end

--- `check`, for an `x` that runs later. One that was typed gets its hints now.
function expressions.check_typed(call, x)
  expressions.check(call, x)
  if is_typed() then expressions.vet(call, x) end
end

local function is_about_nil(message, is_text)
  if message:find("attempt to compare .*nil") or message:find("a nil value %(field") then return true end
  return is_text and (message:find("got nil%)$") or message:find("a nil value") and not message:find("call.*%(local"))
end

local function line_of(frame)
  local file = sources.script(frame.source)
  return file and sources.line(file, frame.currentline) or ""
end

-- Only what `run` itself does with a nil is forgiven: an error in a function that it calls is a bug.
-- `forgiven` is by message, since the same one tends to come from many entities. Its first item is the first of them.
local function handler_for(run, text, forgiven)
  return function(raised)
    if type(raised) ~= "string" then return raised end
    if forgiven[raised] then return LACKS end
    local frame = debug.getinfo(2, "flS")
    if frame.currentline < 0 then frame = debug.getinfo(3, "flS") end
    if forgiven[raised] == nil and frame.func == run then
      forgiven[raised] = not expression_names.missing_function(raised, text or line_of(frame))
        and is_about_nil(raised, text) or false
    end
    if not forgiven[raised] then return text and raised or errors.explain(raised) end
    forgiven[1] = forgiven[1] or without_place(raised)
    return LACKS
  end
end

local function fail(call, x, record, raised)
  if type(x) ~= "string" or type(raised) ~= "string" then error(raised, 0) end
  local unknown = raised:match("^query:%d+: attempt to call a nil value %(local '(.*)'%)")
  local problem = unknown and ("%s is not defined.%s"):format(unknown, expression_names.suggest(unknown, globals))
    or expression_names.missing_function(raised, x)
  fault.raise('%s failed in "%s" for %s: %s', call, x, fault.show(record.object), problem or without_place(raised))
end

--- The value of `x` for each record, at the record's index. It is nil for an entity that lacks a field that `x` uses.
--- So it is after an error, if there is an `on_error`, which gets the record and a function that raises the error.
--- Its caller also gets Lua's message about the first that lacked a field, if any did, and must `vet` for itself.
function expressions.values(call, x, records, on_error)
  local expression = type(x) == "string" and compile(call, x)
  local run = expression and expression.run or x
  local values, forgiven, lacking = {}, {}, 0
  local handler = handler_for(run, expression and x, forgiven)
  for index = 1, #records do
    local record = records[index]
    local ok, value = xpcall(run, handler, expression and record or record.object)
    if ok then
      values[index] = value
    elseif rawequal(value, LACKS) then
      lacking = lacking + 1
    elseif on_error and not guard.stop then
      on_error(record, function() fail(call, x, record, value) end)
    else
      fail(call, x, record, value)
    end
  end
  if on_error then return values, forgiven[1] or lacking > 0 and "it compares a nil" end
  if expression then
    expressions.vet(call, x)
  elseif lacking > 0 and lacking == #records and is_typed() then
    hint_once(call .. ": for every entity, the function met a nil. For the pose, use a getter such as e:GetPos().")
  end
  return values
end

return expressions
