-- Runs a file of tests, and then one of its tests. Each test has an engine of its own.
local Check = require "test.checks"
local environment = require "scripting.environment"
local errors = require "scripting.errors"
local export = require "query.export"
local fault = require "core.fault"
local project = require "scripting.project"
local sources = require "core.sources"
local validators = require "scripting.validators"
local witness = require "test.witness"

local testing = {}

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
