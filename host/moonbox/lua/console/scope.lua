-- Compiles the code that someone types: an expression, or statements. A scope is the locals that last from line to
-- line, by name, each as a function whose only upvalue it is.
local environment = require "scripting.environment"
local errors = require "scripting.errors"
local heap = require "state.heap"
local lexer = require "core.lexer"
local sources = require "core.sources"

local scope = {}

-- A variable to close rules out a tail call, which would leave an error with no line to take its hint from.
local RETURN = "local __line <close> = nil return "

--- Gives the chunk, and whether it was an expression. It sees no scope.
function scope.compile(name, code)
  local chunk = sources.compile(name, RETURN .. code, environment.globals)
  if chunk then return chunk, true end
  local statements, problem = sources.compile(name, code, environment.globals)
  return statements or error(errors.syntax(name, problem), 0)
end

function scope.set(kept, name, value)
  kept[name] = function() return value end
end

local function keep(kept, witness)
  for index, _, name in heap.upvalues(witness) do
    if name ~= "_ENV" then
      scope.set(kept, name, nil)
      debug.upvaluejoin(kept[name], 1, witness, index)
    end
  end
end

-- Gives the variables of a line that are kept, code that mentions all that may be its locals, and the line without
-- <const>, since the compiler would fold such a local away.
local function survey(kept, code)
  local known, mentions, pieces, copied, has_local = { "_ENV" }, {}, {}, 1, false
  for _, token in ipairs((lexer.tokens(code))) do
    local word = token.text
    has_local = has_local or word == "local"
    if has_local and word == "const" and token.before.text == "<" and token.after.text == ">" then
      pieces[#pieces + 1], copied = code:sub(copied, token.before.from - 1) .. " ", token.after.to + 1
    elseif token.kind == "name" and not token.is_field then
      if kept[word] and not known[word] then known[#known + 1], known[word] = word, true end
      if has_local then mentions[#mentions + 1] = ("if %s then end"):format(word) end
    end
  end
  return known, mentions, table.concat(pieces) .. code:sub(copied)
end

--- Gives a function that runs a line. The line becomes a closure over the earlier locals that it mentions, and ends
--- by handing over another that mentions every name in it: that one's upvalues are its locals.
function scope.prepare(kept, name, code)
  local _, is_expression = scope.compile(name, code)
  local known, mentions, body = survey(kept, code)
  local head = ("local %s = _ENV return function(...) "):format(table.concat(known, ", "))
  if is_expression then head = head .. RETURN end
  local tail = ("\n;(...)(function() %s end) end"):format(table.concat(mentions, " "))
  local maker = not is_expression and sources.compile(name, head .. body .. tail, environment.globals)
    or assert(sources.compile(name, head .. code .. "\nend", environment.globals)) -- it ends with a return
  sources.texts[name] = code

  local line = maker()
  for index, _, word in heap.upvalues(line) do
    if kept[word] then debug.upvaluejoin(line, index, kept[word], 1) end
  end
  return function()
    return line(function(witness) keep(kept, witness) end)
  end
end

return scope
