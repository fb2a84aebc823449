-- Finds a file's syntax errors. Lua stops at the first, so a bad line that stands alone is taken out to see past it.
local errors = require "scripting.errors"
local sources = require "core.sources"

local syntax = {}

local MOST = 20 -- errors in one file
local BLOCK_WORDS = { "function", "if", "then", "do", "repeat", "until", "end", "else", "elseif", "elif" }

local function stands_alone(line)
  for _, word in ipairs(BLOCK_WORDS) do
    if line:find("%f[%w_]" .. word .. "%f[^%w_]") then return false end
  end
  return not line:gsub("%b()", ""):gsub("%b{}", ""):gsub("%b[]", ""):find("[][(){}]")
end

-- A semicolon fits only between whole statements, so an error that began on an earlier line stays on this one.
local function without_line(text, number)
  local at = 0
  return (text:gsub("[^\n]*", function()
    at = at + 1
    return at == number and ";" or nil
  end))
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
