-- Runs the code that someone types: an expression, or statements.
local environment = require "environment"
local errors = require "errors"
local export = require "export"
local requests = require "requests"
local sources = require "sources"

local kept = {} -- the REPL's locals by name, each as a function whose only upvalue it is

-- Gives the chunk, and whether it was an expression.
local function compile(name, code)
  local chunk = sources.compile(name, "return " .. code, environment.globals)
  if chunk then return chunk, true end
  local statements, problem = sources.compile(name, code, environment.globals)
  return statements or error(errors.syntax(name, problem), 0)
end

function requests.eval(code)
  return export.values(table.pack(compile("eval", code)()))
end

local function each_upvalue(closure)
  local index = 0
  return function()
    index = index + 1
    return debug.getupvalue(closure, index), index
  end
end

local function keep(witness)
  for name, index in each_upvalue(witness) do
    if name ~= "_ENV" then
      local cell = nil
      kept[name] = function() return cell end
      debug.upvaluejoin(kept[name], 1, witness, index)
    end
  end
end

local function names_in(code)
  local names, seen = {}, {}
  for name in code:gmatch("[%a_][%w_]*") do
    if not seen[name] and load("local " .. name) then names[#names + 1] = name end
    seen[name] = true
  end
  return names
end

--- Like `eval`, but a local lasts from line to line. The line becomes a closure over the earlier locals that it
--- mentions, and ends by handing over another that mentions every name in it: that one's upvalues are its locals.
function requests.line(code)
  local _, is_expression = compile("repl", code)
  local known, mentions = { "_ENV" }, {}
  for _, name in ipairs(names_in(code)) do
    if kept[name] then known[#known + 1] = name end
    if code:find("local.*" .. name) then mentions[#mentions + 1] = ("if %s then end"):format(name) end
  end
  local head = ("local %s = _ENV return function(...) "):format(table.concat(known, ", "))
  if is_expression then head = head .. "return " end
  local tail = ("\n;(...)(function() %s end) end"):format(table.concat(mentions, " "))
  local maker = not is_expression and sources.compile("repl", head .. code .. tail, environment.globals)
    or assert(sources.compile("repl", head .. code .. "\nend", environment.globals)) -- it ends with a return
  sources.texts.repl = code

  local line = maker()
  for name, index in each_upvalue(line) do
    if kept[name] then debug.upvaluejoin(line, index, kept[name], 1) end
  end
  return export.values(table.pack(line(keep)))
end
