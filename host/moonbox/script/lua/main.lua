-- What the host may ask of the runtime. Each answer is true and the results, or false and an error's parts.
local errors = require "errors"
local hooks = require "hooks"
local looks = require "looks"
local mirror = require "mirror"
local random = require "random"
local tick = require "tick"
require "library"
require "worlds"
require "shapes"
require "sprites"
require "entity_table"
local Sim = require "sim"
local console = require "console"
local environment = require "environment"
local export = require "export"
local project = require "project"

local requests = {
  load_classes = project.load_classes,
  run_scene = project.run_scene,
  tick = tick,
}

function requests.configure(seed, args)
  random.seed(seed)
  for key, value in next, args do Sim.Args[key] = value end
end

function requests.reload_classes(...)
  project.reload_classes(...)
  hooks.resume_all()
end

function requests.eval(code)
  return export.values(console.eval(code))
end

function requests.line(code)
  return export.values(console.line(code))
end

local all_entities = environment.moonbox.Entities.All

function requests.entities()
  return export.values(table.pack(all_entities()))
end

function requests.looks()
  mirror.flush()
  return looks.changes()
end

local function answer(ok, ...)
  if ok then return true, ... end
  local report = errors.report(...)
  return false, report.message, report.file, report.line, report.traceback
end

return function(request, ...)
  hooks.depth = 0
  return answer(xpcall(requests[request], errors.capture, ...))
end
