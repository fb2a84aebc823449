-- Runs a file of tests, and then one of its tests. Each test has an engine of its own.
local Check = require "test.checks"
local environment = require "scripting.environment"
local errors = require "scripting.errors"
local export = require "query.export"
local fault = require "core.fault"
local lexer = require "core.lexer"
local project = require "scripting.project"
local sources = require "core.sources"
local validators = require "scripting.validators"

local testing = {}

local MOST_VALUES = 8 -- that a failure shows

local names, bodies = {}, {}
local is_declaring = true

--- Declares a test, which runs in a fresh, empty world.
---@param name string
---@param body function
local function test(name, body)
  validators.need("test", validators.text, name)
  if not is_declaring then fault.raise("test %s is inside another. Move it to the top level.", fault.show(name)) end
  if type(body) ~= "function" then fault.raise("test needs a function after its name, got %s.", fault.show(body)) end
  if bodies[name] then fault.raise("This file has a test named %s already. Rename one.", fault.show(name)) end
  names[#names + 1], bodies[name] = name, body
end

testing.OFFERS = { test = test, Check = Check } -- for apidoc/catalogue.lua

local function value_of(path, variables)
  local name = path[1]
  local value = rawget(environment.globals, name)
  if variables[name] then
    value = variables[name][2]
  elseif value == nil or environment.moonbox[name] or name == "Check" then
    return false
  end
  for index = 2, #path do value = value[path[index]] end
  return type(value) ~= "function", value
end

-- For a message handler: the line that failed, and the values of the variables and fields that it names.
local function witness()
  local file, number = fault.caller()
  if not file then return {} end
  local variables, seen, lines = {}, {}, { sources.line(file, number) }
  for _, variable in ipairs(fault.variables()) do variables[variable[1]] = variable end
  for _, path in ipairs(select(2, lexer.tokens(lines[1]))) do
    local text, ok, is_data, value = table.concat(path, "."), pcall(value_of, path, variables)
    if ok and is_data and not seen[text] and #lines <= MOST_VALUES then
      seen[text], lines[#lines + 1] = true, ("  %s = %s"):format(text, fault.show(value))
    end
  end
  return lines
end

local function attempt(action)
  local evidence = {}
  local ok, caught = xpcall(action, function(raised)
    local report = errors.capture(raised)
    evidence = witness()
    return report
  end)
  if ok then return end
  local report = errors.report(caught, action)
  report.message = table.concat({ report.message, table.unpack(evidence) }, "\n  ")
  error(report, 0)
end

-- As with what is typed at the REPL, these are no part of the world, and outlive Sim.LoadScene.
local function set_apart(name, value)
  rawset(environment.globals, name, value)
  environment.typed[name] = true
end

--- Gives the names of the file's tests.
function testing.declare(file)
  local chunk, text = project.compile(file)
  setmetatable(sources.texts, { __index = { [file] = text } }) -- a new scene empties it

  set_apart("test", test)
  if rawget(environment.globals, "Check") == nil then set_apart("Check", Check) end
  attempt(chunk)
  for name, value in next, environment.globals do
    if type(value) == "function" and debug.getinfo(value, "S").source == "@" .. file then set_apart(name, value) end
  end
  is_declaring = false
  return export.these(table.unpack(names))
end

function testing.run(index)
  attempt(bodies[names[index]] or fault.raise("This file declared other tests when it was run again."))
  return ""
end

return testing
