-- Tries a scene or a save in a scratch engine, so that a bad one leaves the world alone.
local class = require "scripting.class"
local engines = require "reload.engines"
local errors = require "scripting.errors"
local ordered = require "core.ordered"
local trial = require "reload.trial"

local dry_run = {}

--- Raises unless a scene starts.
function dry_run.check_scene(setup)
  local loan <close> = engines.loan()
  trial.run(loan, setup)
end

local function try_load(engine, save)
  engine("state.names").note()
  engine("state.facts").build(engine("state.reading").read(save))
  engine("render.looks").take_changed()
  local Camera = engine("scripting.environment").moonbox.Camera
  Camera.SetZoom(Camera.GetZoom())
  Camera.SetPos(Camera.GetPos())
end

--- Raises unless a save can be loaded: `empty_setup` is an engine to try it in, and `setup` is today's class files.
function dry_run.check_save(save, empty_setup, setup)
  local loan <close> = engines.loan()
  local starts, current = pcall(trial.run, loan, setup)
  if not starts then errors.refuse("it cannot be brought to today's classes, which fail: %s", tostring(current)) end
  local today, run = current.require("scripting.classes").by_name, trial.run(loan, empty_setup)
  engines.check(run, try_load, run.require, save)

  local missing, class_files = {}, run.provenance.class_files
  for _, record in ipairs(run.require("entities.defaults").instances()) do
    for owner in class.lineage(record.class) do
      local file = run.parts[owner].engine.file
      if class_files[file] and not today[owner.name] then missing[("%s (%s)"):format(owner.name, file)] = true end
    end
  end
  if next(missing) then
    errors.refuse("it needs the class %s, which this project does not have",
      table.concat(ordered.keys(missing), " and "))
  end
end

return dry_run
