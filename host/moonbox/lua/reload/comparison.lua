-- Two trial runs and the live world, with what is what between the three.
local class = require "scripting.class"
local constructors = require "reload.constructors"
local deep = require "scripting.deep"
local default_lists = require "reload.default_lists"
local engine_map = require "reload.engine_map"
local heap = require "state.heap"
local lists = require "reload.lists"
local matching = require "reload.matching"
local pairing = require "reload.pairing"
local provenance = require "scripting.provenance"
local renaming = require "reload.renaming"
local sprites = require "render.sprites"
local state = require "core.state"
local survey = require "reload.survey"
local tables = require "core.tables"
local unchanged = require "reload.unchanged"

local comparison = {}
comparison.__index = comparison

local function tie(map, node, other)
  if node ~= nil and other ~= nil then map[node] = other end
end

local function tie_records(map, record, other)
  tie(map, record, other)
  tie(map, record.object, other and other.object)
end

local function tie_classes(map, run, other)
  local others = other.provenance.classes
  for key, subject in next, run.provenance.classes do
    local counterpart = others[key]
    if counterpart then
      map[subject] = counterpart
      local parts, other_parts = run.parts[subject], other.parts[counterpart]
      for _, name in ipairs { "static", "subclasses", "__instanceDict" } do map[subject[name]] = counterpart[name] end
      for _, section in ipairs(class.SECTIONS) do map[parts[section]] = other_parts[section] end
    end
  end
end

-- What has a name or a number is the same in any engine.
local function tie_to_live(run)
  tie_classes(run.to_live, run, heap.live)
  for number, world in ipairs(run.state.worlds) do tie_records(run.to_live, world, state.worlds[number]) end
  for _, sprite in next, run.require("render.sprites").by_key do
    tie_records(run.to_live, run.records[sprite], state.records[sprites.counterpart(run.records[sprite])])
  end
end

local function open_births(run)
  return tables.map(run.births, function(birth) return not rawget(run.fixed, birth.record) and birth end)
end

local function records_of(run)
  local list = table.move(run.state.worlds, 1, #run.state.worlds, 1, {})
  for _, birth in ipairs(open_births(run)) do list[#list + 1] = birth.record end
  return list
end

-- As deep.difference wants it. Plain tables count as values, and a key that is a node is taken as the new run's.
local function compare(self, before, after)
  local kind = self.old:kind(before)
  if kind == "function" then return self:same(before, after) and not self:is_edited(before, after) end
  if kind ~= "table" or self.new:kind(after) ~= "table" or self.old.fixed[before] then
    return self:same(before, after)
  end
  local contents = {}
  for key, value in next, before do contents[self.to_new[key] or key] = value end
  return contents, after
end

local function tie_named(self)
  local old, new, to_new = self.old, self.new, self.to_new
  local from_live = engine_map.layer(new.base.from_live)
  for node, live in next, new.to_live do from_live[live] = node end
  for node, live in next, old.to_live do to_new[node] = rawget(to_new, node) or from_live[live] end
  tie_classes(to_new, old, new)
end

-- Both versions of each file that differs.
local function edited_texts(old, new)
  local texts = {}
  for run, other in next, { [old] = new, [new] = old } do
    for file, text in next, run.sources.texts do
      if other.sources.texts[file] ~= text then texts[#texts + 1] = text end
    end
  end
  return texts
end

--- Pairs the records, which is enough to know the entities' ids.
function comparison.new(old, new)
  local to_new, to_old = engine_map.between(old.base, new.base)
  local self = setmetatable({ old = old, new = new, former_items = {} }, comparison)
  self.to_new, self.to_old = engine_map.layer(to_new), engine_map.layer(to_old)
  function self.compare(before, after) return compare(self, before, after) end
  self.form_of = constructors.reader(edited_texts(old, new), new.sources.texts)
  self.merge_defaults = default_lists(self.form_of, self.former_items)
  old.births, new.births = matching.of(old), matching.of(new)
  tie_to_live(old)
  tie_to_live(new)
  matching.find_live(old, provenance.births)
  self.renamed, self.moved = renaming.follow(old, new)
  tie_named(self)
  unchanged.set_aside(self)
  matching.match(open_births(old), open_births(new), self.to_new, self.to_old)
  return self
end

--- The id that each entity of a run has, or will get, in the live world; nil if its scripts saw just those.
function comparison:ids_for(run)
  if not run.provenance.read_an_id then return nil end
  local ids, differ, next_id = {}, false, state.next_id
  for _, birth in ipairs(run.births) do
    local record = birth.record
    if record.id and not (record.given and record.given.id) then
      local live = self.old.to_live[self.to_old[record] or record]
      if not live then
        while state.claimed_ids[next_id] do next_id = next_id + 1 end
        live, next_id = { id = next_id }, next_id + 1
      end
      ids[record.id], differ = live.id, differ or live.id ~= record.id
    end
  end
  return differ and ids or nil
end

--- Pairs everything else. Afterwards `to_new` leads from old to new, and each run's `to_live` to the live world.
function comparison:complete()
  local old, new, to_new = self.old, self.new, self.to_new
  self.records = { old = records_of(old), new = records_of(new) }
  survey.take(old, self.records.old)
  survey.take(new, self.records.new)

  pairing.extend(self, new, to_new, self.to_old, pairing.same_line)
  pairing.extend(self, heap.live, old.to_live, old.base.from_live, pairing.same_code)
  local to_old, to_live = self.to_old, new.to_live
  for node, twin in next, to_new do
    to_old[twin] = node
    if to_live[twin] == nil then to_live[twin] = old.to_live[node] end
  end
end

--- Whether a run's table is a list, perhaps an empty one. Any other, such as a weak one, is edited by key.
function comparison:is_list(run, subject)
  local place, meta = run.places[subject], debug.getmetatable(subject)
  if meta and rawget(meta, "__mode") then return false end
  return lists.is_list(subject, place and lists.has_index(subject) and self.form_of(place.path))
end

-- An iterator from `gmatch` is made anew in each run. It is known by its text and its pattern.
local function is_same_iterator(before, after)
  if debug.getinfo(before, "S").what ~= "C" or debug.getinfo(after, "S").what ~= "C" then return false end
  for index, value in heap.upvalues(before) do
    if type(value) ~= "userdata" and not rawequal(value, heap.child(after, index)) then return false end
  end
  return heap.child(before, 1) ~= nil
end

--- Whether a value of the old run and one of the new are the same thing.
function comparison:same(before, after)
  if self.to_new[before] ~= nil then return rawequal(self.to_new[before], after) end
  if type(before) == "number" and type(after) == "number" then
    return math.type(before) == math.type(after) and (before == after or before ~= before and after ~= after)
  end
  if rawequal(before, after) then return true end
  return type(before) == "function" and type(after) == "function" and is_same_iterator(before, after)
end

--- Whether the edit puts another value in a place. A node that is paired with a live one is edited where it is, but
--- where play has put something else, an edit replaces that.
function comparison:is_changed(before, after)
  if not self:same(before, after) then return true end
  return self.old.places[before] ~= nil and not self.old.to_live[before] and self:differs(before, after)
end

--- Whether the live world has something else where the old run has `before`.
function comparison:is_played(before, live)
  if not rawequal(before, before) then return rawequal(live, live) end -- NaN
  return not rawequal(self.old.to_live[before] or before, live)
end

--- The live world's key for one of either run's; nil for a table or function that it lacks.
function comparison:live_key(key)
  local before = self.to_old[key] or key
  if self.old.places[before] then return self.old.to_live[before] end
  if self.new.places[key] then return self.new.to_live[key] end
  return self.old.to_live[before] or key
end

--- The value from play that an edit overwrites at a key, if it does.
function comparison:lost_value(edit, key)
  local change, live = edit.changes[key], rawget(heap.live:edges(edit.live), self:live_key(key))
  local is_lost = self:is_played(change.before, live) and not rawequal(self.new.to_live[change.after], live)
  if is_lost and not rawequal(change.after, live) then return live end
end

-- Without the other code on its first and last lines.
local function code_of(run, closure)
  local defined = debug.getinfo(closure, "S")
  local file = defined.source:match("^@(.*)")
  local lines = file and run.sources.lines(file, defined.linedefined, defined.lastlinedefined) or defined.source
  return lines:match("function.*end") or lines
end

--- Whether a function's file has changed, so that the live one must give way.
function comparison:is_outdated(closure)
  local file = debug.getinfo(closure, "S").source:match("^@(.*)")
  return file ~= nil and self.old.sources.texts[file] ~= self.new.sources.texts[file]
end

-- Tells apart the functions that share a line, as long as that line has not moved.
local function is_compiled_alike(before, after)
  for index, _, name in heap.upvalues(before) do
    if name ~= debug.getupvalue(after, index) then return false end
  end
  local defined = debug.getinfo(before, "S")
  return defined.linedefined == defined.lastlinedefined and string.dump(before, true) == string.dump(after, true)
end

--- Whether a function's own text has changed.
function comparison:is_edited(before, after)
  return self:is_outdated(before) and code_of(self.old, before) ~= code_of(self.new, after)
    and not is_compiled_alike(before, after)
end

--- Whether two values differ in anything, however deep.
function comparison:differs(before, after)
  return deep.difference(before, after, self.compare) ~= nil
end

return comparison
