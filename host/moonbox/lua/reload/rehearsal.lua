-- Tries a scene or a save in a scratch engine, so that a bad one leaves the world alone.
local errors = require "scripting.errors"
local ordered = require "core.ordered"
local trial = require "reload.trial"

local rehearsal = {}

--- Raises unless a scene starts.
function rehearsal.check_scene(take)
  trial.run(take)
end

local function rehearse_load(engine, save)
  engine("state.names").note()
  engine("state.facts").build(engine("state.reading").read(save))
  engine("render.looks").take_changed()
  local Camera = engine("scripting.environment").moonbox.Camera
  Camera.SetZoom(Camera.GetZoom())
  Camera.SetPos(Camera.GetPos())
end

--- Raises unless a save can be loaded: `bare_take` is an engine to try it in, and `take` is today's class files.
function rehearsal.check_save(save, bare_take, take)
  local starts, current = pcall(trial.run, take)
  if not starts then errors.refuse("it cannot be brought to today's classes, which fail: %s", tostring(current)) end
  local today, run = current.require("scripting.classes").by_name, trial.run(bare_take)
  trial.check(run, rehearse_load, run.require, save)

  local missing, class_files = {}, run.require("scripting.provenance").class_files
  for _, record in ipairs(run.require("entities.defaults").holders()) do
    local owner = record.class
    while owner do
      local file = run.parts[owner].engine.file
      if class_files[file] and not today[owner.name] then missing[("%s (%s)"):format(owner.name, file)] = true end
      owner = rawget(owner, "super")
    end
  end
  if next(missing) then
    errors.refuse("it needs the class %s, which this project does not have",
      table.concat(ordered.keys(missing), " and "))
  end
end

return rehearsal
