-- Gives the edit to closures that no trial run made: each becomes a closure of the new code over its own variables.
local counterparts = require "reload.counterparts"
local environment = require "scripting.environment"
local heap = require "state.heap"
local library = require "scripting.library"
local ordered = require "core.ordered"
local prototypes = require "state.prototypes"
local sources = require "core.sources"
local tables = require "core.tables"

local closures = {}
closures.__index = closures

local LEFT = {
  ["function"] = "A function from %s:%d keeps its old code, since %s. To renew it, run what made it again, as an "
    .. "entity's Rebuild() does.",
  thread = "A coroutine in %s:%d goes on with its old code. To renew it, make it again. A Sequence would take the edit "
    .. "at the step where it is.",
  table = "A Sequence from %s:%d keeps its old steps, since %s. To renew it, start it again, as an entity's Rebuild() "
    .. "does.",
}

--- `successors` has the functions that the trial runs have paired, and gains the others.
function closures.new(compared, adopter, successors)
  local self = { compared = compared, adopter = adopter, successors = successors, find_code = prototypes.finder() }
  self.revisions, self.left = {}, {} -- `left` has a line for each thing that cannot take the edit
  return setmetatable(self, closures)
end

-- debug.getinfo costs more than the rest of a look at a function.
local files = tables.memo(function(closure) return debug.getinfo(closure, "S").source:match("^@(.*)") or "" end, "k")

local function indices_of(closure)
  local indices = {}
  for index, _, name in heap.upvalues(closure) do indices[name] = index end
  return indices
end

-- One text of a file: its functions' outlines, their code, and the indices of each one's upvalues by name.
local function version(source, text, functions)
  local code = prototypes.of(source, text)
  local upvalues = tables.memo(function(nth) return indices_of(prototypes.make(code, nth)) end)
  return { source = source, functions = functions, code = code, upvalues = upvalues }
end

--- A variable of the file's top level is an upvalue of every function on the way in.
local function is_top_level(text, outlined, name)
  if outlined.nth == 1 then return true end
  return text.upvalues[outlined.nth][name] ~= nil and is_top_level(text, outlined.parent, name)
end
closures.is_top_level = is_top_level

--- { old, new: versions }, of some text that a file has had and of the one that it is to have.
function closures:revision(file, text)
  local known, new_file = tables.within(self.revisions, file), self.compared.moved[file] or file
  if not known[text] then
    local after = self.compared.new.sources.texts[new_file] or text
    local olds, news = counterparts(text, after)
    known[text] = { old = version("@" .. file, text, olds), new = version("@" .. new_file, after, news) }
  end
  return known[text]
end

--- A closure of a function of the new text, whose variables are yet to be joined.
function closures.make(revision, outlined)
  return prototypes.make(revision.new.code, outlined.nth)
end

-- A closure's function in the text that it came from, and { old, new: versions }. Nil unless its file was edited.
local function revision_of(self, closure)
  local compared, file = self.compared, files[closure]
  local new_file = compared.moved[file] or file
  local before, after = compared.old.sources.texts[file], compared.new.sources.texts[new_file]
  local code = before and after and (before ~= after or file ~= new_file) and self.find_code(closure)
  if not code or code.text == after and file == new_file then return nil end
  local revision = self:revision(file, code.text)
  return revision.old.functions[code.nth], revision
end

-- For each name of a top-level variable, a function of the new run that has it; false if two variables have the name.
local function find_holders(run, text)
  local holders, cells, find_code = {}, {}, run.require("state.prototypes").finder()
  for _, node in ipairs(run.nodes) do
    local code = type(node) == "function" and debug.getinfo(node, "S").source == text.source and find_code(node)
    for name, index in next, code and indices_of(node) or {} do
      if is_top_level(text, text.functions[code.nth], name) then
        local cell = run:cell(node, index)
        holders[name], cells[name] = (cells[name] or cell) == cell and node, cells[name] or cell
      end
    end
  end
  return holders
end

--- A live function that has a variable of a file's top level, and its index there.
function closures:file_variable(revision, name)
  if name == "_ENV" then
    local globals = sources.script(revision.old.source) and environment.globals or environment.built_in
    return function() return globals end, 1
  end
  revision.holders = revision.holders or find_holders(self.compared.new, revision.new)
  local holder = self.adopter:adopt(revision.holders[name])
  self.adopter:finish()
  return holder, holder and indices_of(holder)[name]
end

-- Likewise, for the variable which a closure's new code means by a name.
local function find_variable(self, closure, old, revision, name)
  local index, is_files = revision.old.upvalues[old.nth][name], is_top_level(revision.new, old.twin, name)
  if index and is_files == is_top_level(revision.old, old, name) then return closure, index end
  if is_files then return self:file_variable(revision, name) end
end

--- Notes for the report that a function, a coroutine or a sequence's record cannot take the edit.
function closures:note_left(node, file, line, reason)
  self.left[node] = LEFT[type(node)]:format(file, line, reason)
end

local function note_left(self, node, text, outlined, reason)
  self:note_left(node, text.source:sub(2), outlined.first.line, reason)
end

local function needs_super(closure, old, revision)
  local index = revision.old.upvalues[old.nth]._ENV
  return not (index and rawget(heap.child(closure, index), "super")) and old.twin.text:find("[^%w_.]super[.:]")
    and not old.text:find("super", 1, true)
end

local function rebuild(self, closure)
  local old, revision = revision_of(self, closure)
  if not old or not old.first then return nil end
  if not old.twin then return note_left(self, closure, revision.old, old, "the file no longer has it") end
  local successor, missing = closures.make(revision, old.twin), {}
  for index, _, name in heap.upvalues(successor) do
    local holder, its_index = find_variable(self, closure, old, revision, name)
    if its_index then debug.upvaluejoin(successor, index, holder, its_index) else missing[#missing + 1] = name end
  end
  missing[#missing + 1] = needs_super(closure, old, revision) and "super" or nil
  if not missing[1] then return successor end
  local reason = ("it now needs %s, which it never captured"):format(table.concat(missing, " and "))
  note_left(self, closure, revision.new, old.twin, reason)
end

--- The function that replaces a live one, if any does.
function closures:successor(closure)
  local successors = self.successors
  if successors[closure] == nil then
    local successor = not self.compared.new.to_live[closure] and rebuild(self, closure) or false
    successors[closure], successors[successor] = successor, false
  end
  return successors[closure] or nil
end

-- The functions that a coroutine is inside, or is to begin with.
local function functions_of(thread)
  local running = { library.bodies[thread] }
  for level = 0, math.huge do
    local frame = debug.getinfo(thread, level, "f")
    if not frame then return running end
    table.insert(running, frame.func)
  end
end

--- Notes a suspended coroutine if it is inside a function that was edited. Gives the set of those that it is inside.
function closures:check_coroutine(thread)
  local running = functions_of(thread)
  for _, closure in ipairs(running) do
    local old, revision = revision_of(self, closure)
    if old and old.text ~= (old.twin or {}).text then
      note_left(self, thread, old.twin and revision.new or revision.old, old.twin or old)
      break
    end
  end
  return tables.set(running)
end

--- The report's lines about what could not take the edit.
function closures:lines()
  local counts = {}
  for _, line in next, self.left do counts[line] = (counts[line] or 0) + 1 end
  return tables.map(ordered.keys(counts), function(line)
    return "  " .. line .. (counts[line] > 1 and (" There are %d."):format(counts[line]) or "")
  end)
end

return closures
