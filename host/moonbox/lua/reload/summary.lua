-- The report of a reload: a line for each class or file in which something changed.
local class = require "scripting.class"
local deep = require "scripting.deep"
local defaults = require "entities.defaults"
local fault = require "core.fault"
local heap = require "state.heap"
local lists = require "reload.lists"
local ordered = require "core.ordered"
local property = require "entities.property"
local records = require "entities.records"
local survey = require "reload.survey"
local tables = require "core.tables"
local tallies = require "reload.tallies"

local summary = {}
summary.__index = summary

local MOST_VALUES = 8 -- on one line; methods and defaults are always named
local CONSTRUCTORS = { initialize = true, Spawn = true }

function summary.new(scene)
  return setmetatable({ scene = scene or "top level", groups = {}, names = {}, notes = {} }, summary)
end

--- Only so many items of one `quota` are named. Conflicts have their own, so that other values do not crowd them out.
function summary:add(name, item, quota)
  if not self.groups[name] then
    self.groups[name], self.names[#self.names + 1] = { told = {}, used = {}, more = 0 }, name
  end
  local group = self.groups[name]
  if group.told[item] then return end
  group.told[item] = true
  if quota then group.used[quota] = (group.used[quota] or 0) + 1 end
  if quota and group.used[quota] > MOST_VALUES then group.more = group.more + 1 else table.insert(group, item) end
end

local function show(run, value)
  local kind = run:kind(value)
  if kind == "object" then
    local record = run.records[value]
    local name = record.family.is_numbered and record.name:match("[^/]*$") or record.name
    return name and fault.show(name) or record.class.name
  end
  return kind == "class" and value.name or (value == nil or value == lists.HOLE) and "unset" or fault.show(value)
end

local function arrow(compared, before, after)
  return ("%s → %s"):format(show(compared.old, before), show(compared.new, after))
end

local function group_of(place)
  return place.group == "" and "globals" or place.group
end

-- `lost` is a value from play that the edit overwrites.
local function add_value(self, place, text, lost)
  if lost == nil then return self:add(group_of(place), text, true) end
  self:add(group_of(place), ("%s (replacing %s from play)"):format(text, show(heap.live, lost)), "conflict")
end

local function describe(self, compared, place, key, change, lost)
  local before, after = change.before, change.after
  local path = key == nil and place.path or survey.extend(place.path, key)
  local group = group_of(place)
  if type(before) == "function" or type(after) == "function" then
    self:add(group, path .. (before == nil and " added" or after == nil and " deleted" or " changed"))
    if CONSTRUCTORS[path] then self.notes[group] = path end
  elseif (type(key) == "table" or type(key) == "function") and (before == nil or after == nil) then
    add_value(self, place, path .. (before == nil and " added" or " deleted"), lost)
  elseif rawequal(before, after) then
    add_value(self, place, path .. " reset", lost)
  elseif compared.old:kind(before) == "table" and show(compared.old, before) == show(compared.new, after) then
    add_value(self, place, path .. " replaced", lost)
  else
    add_value(self, place, ("%s %s"):format(path, arrow(compared, before, after)), lost)
  end
end

-- Entities that come and go are told of as such, not as a list's items.
local function describe_list(self, compared, place, edit)
  local function as_live(item) return compared.new.to_live[item] or item end
  local _, changes, is_reordered = lists.merge(compared, edit.old_list, edit.node, edit.live, as_live)
  for _, change in ipairs(changes) do
    local before, after = change.before, change.after
    if before ~= nil and after ~= nil then
      describe(self, compared, place, change.index, change, change.lost)
    elseif not (compared.old.records[before] or compared.new.records[after]) then
      local what = after == nil and show(compared.old, before) .. " deleted" or show(compared.new, after) .. " added"
      add_value(self, place, ("%s[%d] %s"):format(place.path, change.index, what), change.lost)
    end
  end
  if is_reordered then add_value(self, place, (place.path == "" and "list" or place.path) .. " reordered") end
end

-- What the classes' own lines say already, or what no script wrote.
local function is_told_elsewhere(compared, edit, place, key)
  local change = edit.changes[key]
  if place.is_quiet or edit.node == compared.new.project.results then return true end
  if place.path:find("^defaults") or key == "defaults" or edit.kind == "cell" and not edit.node.source:find("^@") then
    return true
  end
  return compared.old:kind(change.before) == "class" and change.after == nil
    or compared.new:kind(change.after) == "class" and change.before == nil
end

-- A table in the fields of something that the scene made is told of under the scene's name, without its holder's.
-- One that a prop gives to a setting is told of as that setting.
local function told_place(self, compared, place)
  if not (place and place.is_quiet and place.group == "") then return place end
  if not place.outer or place.path == "given" or place.path:find("^arguments") then return place end
  local top = place
  while top.outer.outer and top.outer.path ~= "given" do top = top.outer end
  local owner = top.outer.outer and top.outer.outer.node.class
  if owner and compared.new.require("entities.property").all(owner)[top.path:match("[^.]*$")] then return place end
  return { group = self.scene, path = place.path:gsub("^given%.", "") }
end

-- A function that a library or the engine holds, under a name of its own, is told of by its own file and line.
local function function_place(self, place, closure)
  local defined, holder = debug.getinfo(closure, "S"), place.outer and place.outer.node
  local by_line = { group = defined.source:sub(2), path = "the function at line " .. defined.linedefined }
  if place.is_quiet then
    local is_named = by_line.group == self.scene and not records.SCRIPT_KEYS[place.path:match("^[%w_]*")]
      or place.path:find("^given%.")
    return is_named and { group = self.scene, path = place.path:match("[^.]*$") } or by_line
  end
  local is_captured = holder and heap.live:kind(holder) == "cell" and holder.source ~= defined.source
  return (place.path:find("[…]", 1, true) or is_captured) and by_line or place
end

local function is_within(inner, outer)
  return inner.source == outer.source and inner.linedefined > outer.linedefined
    and inner.lastlinedefined <= outer.lastlinedefined
end

-- A closure that only a record holds is covered by the function that it is written in.
local function note_functions(self, compared)
  local named = {}
  for _, node in ipairs(compared.old.nodes) do
    local twin = compared.to_new[node]
    if type(node) == "function" and twin and compared:is_edited(node, twin) then
      local place, defined = compared.new.places[twin] or compared.old.places[node], debug.getinfo(twin, "S")
      local is_covered = place.is_quiet and tables.map(named, function(outer) return is_within(defined, outer) end)[1]
      if not place.is_quiet then named[#named + 1] = defined end
      if not is_covered then
        describe(self, compared, function_place(self, place, twin), nil, { before = node, after = twin })
      end
    end
  end
end

--- Call before the merge, while the trial runs are whole.
function summary:note_edits(compared, found)
  local new = compared.new
  self.tallies = tallies.new(compared, show)
  note_functions(self, compared)
  for _, edit in ipairs(found) do
    local place = told_place(self, compared, new.places[edit.node])
    if edit.old_list and place and not place.is_quiet and not place.path:find("^defaults") then
      describe_list(self, compared, place, edit)
    end
    local is_counted = edit.kind == "record" or edit.kind == "object"
    if place and is_counted then self.tallies:note(edit) end
    for _, key in ipairs(place and not is_counted and edit.keys or {}) do
      if not is_told_elsewhere(compared, edit, place, key) then
        local lost = compared:lost_value(edit, key)
        describe(self, compared, place, edit.kind ~= "cell" and key or nil, edit.changes[key], lost)
      end
    end
  end
end

local function title_of(record)
  local call = record.family.name == "timer" and record.arguments and record.arguments.call
  return call and "a " .. call:match("%a+$") or record.family.name == "subscription" and "a listener"
    or record.family.noun
end

--- Likewise: the timers, listeners, systems and forces that come, go or change, where no entity has them.
function summary:note_loose(compared)
  for verb, run in ordered.pairs { added = compared.new, removed = compared.old } do
    for _, birth in ipairs(run.births) do
      local record = birth.record
      local is_loose, twin = record._started and not record.owner, compared.to_new[record]
      if is_loose and not (twin or compared.to_old[record]) then
        self:add(self.scene, ("%s %s"):format(title_of(record), verb), true)
      elseif is_loose and twin and compared:differs(record.arguments, twin.arguments) then
        self:add(self.scene, title_of(record) .. " changed", true)
      end
    end
  end
end

--- Likewise.
function summary:note_classes(compared)
  local olds, news = compared.old.provenance.classes, compared.new.provenance.classes
  for _, key in ipairs(ordered.keys(olds)) do
    local before, after = olds[key], news[key]
    if not after then
      local living = compared.kept_classes[compared.old.to_live[before]]
      self:add(before.name, living and ("deleted. Warning: its %d live %s on with the old code"):format(living,
        living == 1 and "entity goes" or "entities go") or "deleted")
    elseif not compared:same(rawget(before, "super"), rawget(after, "super")) then
      self:add(before.name, "parent " .. arrow(compared, rawget(before, "super"), rawget(after, "super")))
    end
  end
  for _, key in ipairs(ordered.keys(news)) do
    if not olds[key] then self:add(news[key].name, "new class") end
  end
end

--- Spreads the changed defaults, and notes how far each got, under the class that changed it.
function summary:spread_defaults(compared, before, after)
  local counts, has_changes = {}, false
  local function source_of(owner, key)
    local parent = rawget(owner, "super")
    local inherits = before[parent] and deep.equal(before[parent][key], before[owner][key])
      and deep.equal(after[parent][key], after[owner][key])
    return inherits and source_of(parent, key) or owner
  end
  local owners = {}
  for owner in next, before do owners[#owners + 1] = owner end
  table.sort(owners, function(a, b) return a.name < b.name end)
  for _, owner in ipairs(owners) do
    counts[owner] = {}
    for _, key in ipairs(defaults.changed_keys(before[owner], after[owner] or before[owner])) do
      counts[owner][key], has_changes = { updated = 0, live = 0 }, true
    end
  end
  if not has_changes then return end
  for _, owner in ipairs(owners) do
    for key in next, counts[owner] do counts[owner][key] = counts[source_of(owner, key)][key] end
  end

  defaults.spread(compared.instances:list(), before, after, compared.merge_defaults, function(owner, key, updated)
    local tally = counts[owner][key]
    tally.live, tally.updated = tally.live + 1, tally.updated + (updated and 1 or 0)
  end)

  for _, owner in ipairs(owners) do
    for _, key in ipairs(ordered.keys(counts[owner])) do
      local tally = source_of(owner, key) == owner and counts[owner][key]
      if tally then
        local was, is = show(heap.live, before[owner][key]), show(heap.live, after[owner][key])
        local change = was == is and "changed" or was .. " → " .. is
        self:add(owner.name, ("%s %s on %d of %d live"):format(tostring(key), change, tally.updated, tally.live))
      end
    end
  end
end

local function list_entities(list, verb)
  return #list == 1 and ("%s %s"):format(records.title(list[1]), verb) or ("%d entities %s"):format(#list, verb)
end

function summary:note_entities(added, removed)
  local unspawned = 0
  for _, record in ipairs(added) do unspawned = unspawned + (record.spawned and 0 or 1) end
  if added[1] then self:add(self.scene, list_entities(added, "added")) end
  if unspawned > 0 then self:add(self.scene, (added[2] and unspawned .. " " or "") .. "not spawned") end
  if removed[1] then self:add(self.scene, list_entities(removed, "removed")) end
  self.tallies:each(function(item, is_conflict) self:add(self.scene, item, is_conflict and "conflict" or true) end)
end

--- Whether the report names a class or one of its ancestors.
function summary:mentions(owner)
  return owner ~= nil and (self.groups[owner.name] ~= nil or self:mentions(rawget(owner, "super")))
end

function summary:lines(classes)
  local lines = {}
  for _, name in ipairs(self.names) do
    local group = self.groups[name]
    local more = group.more > 0 and (", and %d more"):format(group.more) or ""
    lines[#lines + 1] = ("%s: %s%s"):format(name, table.concat(group, ", "), more)
    if self.notes[name] and class.is_class(classes[name]) and property.all(classes[name]).pos then
      lines[#lines + 1] = ("  Live entities keep their values. To run %s on them: Query(%s):Each(Entity.Rebuild)")
        :format(self.notes[name], name)
    end
  end
  return lines
end

return summary
