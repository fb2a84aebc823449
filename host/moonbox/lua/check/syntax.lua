-- Finds a file's syntax errors. Lua stops at the first, so a bad line that stands alone is taken out to see past it.
local errors = require "scripting.errors"
local lexer = require "core.lexer"
local sources = require "core.sources"

local syntax = {}

local MOST = 20 -- errors in one file
local BLOCKS = { ["function"] = "end", ["if"] = "end", ["do"] = "end", ["repeat"] = "until" }
local MIDDLES = { ["then"] = true, ["else"] = true, ["elseif"] = true, elif = true }
local CLOSERS = { ["end"] = " end ", ["until"] = " until true ", [")"] = ")", ["]"] = "]", ["}"] = "}" }

local function stands_alone(line)
  for _, token in ipairs((lexer.tokens(line))) do
    local word = token.text
    if (BLOCKS[word] or MIDDLES[word] or CLOSERS[word] or lexer.BRACKETS[word]) and not token.mate then return false end
  end
  return true
end

-- A semicolon fits only between whole statements, so an error that began on an earlier line stays on this one.
local function without_line(text, number)
  local at = 0
  return (text:gsub("[^\n]*", function()
    at = at + 1
    return at == number and ";" or nil
  end))
end

--- Closes each string that is left open, and each bracket or block by the next line that is not indented, before which
--- it puts a form feed. A parser can then take each statement alone. Lines stay where they are.
function syntax.balanced(text)
  local pieces, open, copied = {}, {}, 1
  local function insert(at, closer)
    pieces[#pieces + 1], copied = text:sub(copied, at - 1) .. closer, at
  end
  for kind, word, from, lacks in lexer.scan(text) do
    local is_statement = kind == "name" or word == "local" or word == "function"
    local is_outermost = is_statement and text:sub(from - 1, from - 1) == "\n"
    while open[1] and (is_outermost or word == "end" and open[#open] ~= "end") do
      insert(from, CLOSERS[table.remove(open)])
    end
    if is_outermost then insert(from, "\f") end
    if word == open[#open] then table.remove(open) else open[#open + 1] = BLOCKS[word] or lexer.BRACKETS[word] end
    if lacks then insert(from + #word, lacks) end
  end
  while open[1] do insert(#text + 1, "\n" .. CLOSERS[table.remove(open)]) end
  return table.concat(pieces) .. text:sub(copied)
end

--- A list of { line, message }.
function syntax.errors(file, text)
  local found = {}
  while #found < MOST do
    local chunk, problem = sources.compile(file, text, {})
    if chunk then break end
    local report = errors.syntax(file, problem)
    if found[1] and report.line <= found[#found].line then break end
    found[#found + 1] = { line = report.line, message = report.message }
    if not stands_alone(sources.line(file, report.line)) then break end
    text = without_line(text, report.line)
  end
  return found
end

return syntax
