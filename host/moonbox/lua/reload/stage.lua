-- A reload, from top to bottom: run the old files and the new apart from the world, and make their differences in it.
local buckets = require "reload.buckets"
local bystanders = require "reload.bystanders"
local checkpoints = require "state.checkpoints"
local class = require "scripting.class"
local classes = require "scripting.classes"
local comparison = require "reload.comparison"
local defaults = require "entities.defaults"
local edits = require "reload.edits"
local engines = require "reload.engines"
local errors = require "scripting.errors"
local heap = require "state.heap"
local hooks = require "entities.hooks"
local host = require "core.host"
local instances = require "reload.instances"
local merge = require "reload.merge"
local ordered = require "core.ordered"
local project = require "scripting.project"
local property = require "entities.property"
local provenance = require "scripting.provenance"
local rebuilding = require "entities.rebuilding"
local renaming = require "reload.renaming"
local scenery = require "reload.scenery"
local sequences = require "reload.sequences"
local summary = require "reload.summary"
local trial = require "reload.trial"

local stage = {}

-- A module that only one run needed, and that the live world has, must not look new or deleted.
local function load_missing_modules(run, other)
  local loaded, its_class_files = run.project.results, other.provenance.class_files
  for _, file in ipairs(ordered.keys(other.project.results)) do
    local is_missing = project.results[file] and not loaded[file] and not its_class_files[file]
    if is_missing then pcall(engines.check, run, run.project.load, file) end
  end
end

-- Scripts that read ids run a second time, with the ids that their entities have in the live world.
local function run_both(loan, old_setup, new_setup, old_ids, new_ids)
  local is_second = old_ids or new_ids
  local new = trial.run(loan, new_setup, is_second, new_ids) -- first, so that the error to be seen is the new files'
  local old = trial.run(loan, old_setup, is_second, old_ids)
  trial.refuse_errors(new, old) -- an OnSpawn that stopped half way would look like an edit that took the rest out
  load_missing_modules(old, new)
  if not new_setup.scene then load_missing_modules(new, old) end
  local compared = comparison.new(old, new)
  if is_second then return compared end
  old_ids, new_ids = compared:ids_for(old), compared:ids_for(new)
  if not (old_ids or new_ids) then return compared end
  loan:give_back()
  return run_both(loan, old_setup, new_setup, old_ids, new_ids)
end

local function root_of(owner)
  return rawget(owner, "super") and root_of(owner.super) or owner
end

-- Refuses what the live entities could not take. Then gives the old run's entities the new defaults, so that those do
-- not look like an edit of the scene: they reach the live ones by their own rule.
local function check_classes(compared, in_use)
  local old, new = compared.old, compared.new
  local old_defaults = old.require "entities.defaults"
  local before, fresh, after = old_defaults.snapshot(), new.require("entities.defaults").snapshot(), {}
  local old_classes = old.provenance.classes
  for _, key in ipairs(ordered.keys(old_classes)) do
    local owner, twin = old_classes[key], compared.to_new[old_classes[key]]
    if twin then
      if root_of(owner).name ~= root_of(twin).name and in_use[old.to_live[owner]] then
        local problem = "%s has live instances, so it must stay a kind of %s. Remove them first."
        error(errors.in_file(new.parts[twin].engine.file, problem:format(owner.name, root_of(owner).name)), 0)
      end
      if compared:differs(before[owner], fresh[twin]) then
        engines.check(new, new.require("entities.props").check_defaults, twin)
        after[owner] = fresh[twin]
      end
    end
  end
  engines.check(old, old_defaults.spread, old_defaults.instances(), before, after, compared.merge_defaults)
end

local pending -- the comparison that `merge` is to make

--- Does a part of the next reload that needs no edit.
function stage.prepare()
  engines.prepare()
  bystanders.prepare()
end

--- Raises unless some files start, with no error in any hook.
function stage.try_out(setup)
  local loan <close> = engines.loan()
  trial.refuse_errors(trial.run(loan, setup))
end

--- Raises if the new files fail. Nothing has changed yet, either way.
--- `edited` has the new texts, if nothing differs but the project's class files, or else nothing but the scene.
function stage.compare(old_setup, new_setup, edited)
  local loan <close> = engines.loan()
  heap.live.cells, pending = {}, nil
  local scene = new_setup.scene
  local lines = edited and scene and scenery.leave_out(old_setup, new_setup, edited[scene]) or {}
  new_setup.bystanders = edited and not scene and bystanders.find(new_setup.classes, edited, host.scene())
  old_setup.bystanders = new_setup.bystanders
  local compared = run_both(loan, old_setup, new_setup)
  compared:complete()
  compared.bystanders, compared.scenery = new_setup.bystanders or {}, scenery.notes(scene, lines)
  compared.instances, compared.scene = instances.new(), scene
  check_classes(compared, compared.instances:census())
  pending, compared.loan, compared.edits_built_in = compared, loan:transfer(), new_setup.edits_built_in
end

-- The built-in classes that give a class's entities a body or a shape.
local function equipment_of(owner)
  local own = owner and class.parts[owner].engine.equip and ("%p"):format(owner) or ""
  return owner and equipment_of(rawget(owner, "super")) .. own or ""
end

local function changes_a_parent(compared)
  for _, owner in next, compared.new.provenance.classes do
    local live = compared.new.to_live[owner]
    if live and compared.new.to_live[rawget(owner, "super")] ~= rawget(live, "super") then return true end
  end
  return false
end

local function note_makeup(compared)
  local makeup = {}
  if not (compared.edits_built_in or changes_a_parent(compared)) then return makeup end
  for owner in next, class.parts do makeup[owner] = { equipment = equipment_of(owner), specs = property.all(owner) } end
  return makeup
end

local function refit_all(living, makeup)
  local function is_remade(owner) return makeup[owner] and equipment_of(owner) ~= makeup[owner].equipment end
  living:each(is_remade, function(record) rebuilding.refit(record, makeup[record.class].specs) end)
end

-- A function that has only given way to its successor is no change of a default.
local function renew_functions(snapshot, successors)
  heap.walk({ snapshot }, function(node, visit)
    heap.follow(node, function(child)
      visit(type(child) == "table" and not debug.getmetatable(child) and child)
      return successors[child] or nil
    end)
  end)
end

local function apply(compared)
  local _ <close> = compared.loan
  local living = compared.instances
  local report, found = summary.new(compared.scene), edits.find(compared)
  local counts = buckets.share(compared, found)
  local before, makeup = defaults.snapshot(), note_makeup(compared)
  hooks.resume_all()

  local removed = merge.remove_deleted(compared)
  compared.kept_classes = living:census() -- a deleted class stays for as long as something is one
  for before_name, name in ordered.pairs(compared.renamed) do report:add(name, "renamed from " .. before_name) end
  renaming.apply(compared.renamed)
  report:note_edits(compared, found)
  report:note_loose(compared)
  report:note_classes(compared)
  report:note_entities(merge.apply(compared, found), removed)
  buckets.recount(counts)
  if compared.scenery then scenery.restore(compared.scene, compared.scenery) end
  refit_all(living, makeup)
  renew_functions(before, compared.closures.successors)
  report:spread_defaults(compared, before, defaults.snapshot())
  sequences.keep_places(compared)
  provenance.enter(nil)
  if compared.edits_built_in then checkpoints.outdate_declarations() end
  return report
end

--- Gives the report, and its lines about code that could not take the edit.
function stage.merge()
  local compared, report = pending, apply(pending)
  heap.live.cells, pending = {}, nil
  compared.instances:call("OnReload", function(owner) return report:mentions(owner) end)
  return table.concat(report:lines(classes.by_name), "\n"), table.concat(compared.closures:lines(), "\n")
end

return stage
