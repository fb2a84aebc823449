-- Edits the steps of a sequence that no trial run made, from the two texts of the list that a function wrote out.
local diff = require "reload.diff"
local environment = require "scripting.environment"
local heap = require "state.heap"
local ordered = require "core.ordered"
local sources = require "core.sources"
local step_lists = require "reload.step_lists"
local tables = require "core.tables"

local inline_steps = {}
inline_steps.__index = inline_steps

local NONE = {}

-- By source and name.
local function cells_of(run)
  local cells = {}
  for _, node in ipairs(run.nodes) do
    if run:kind(node) == "cell" then tables.within(cells, node.source)[node.name] = node end
  end
  return cells
end

local function scalar_at(run, cell, path)
  local value = rawget(run.environment.globals, path[1])
  if cell then value = cell.read() end
  for index = 2, #path do
    if type(value) ~= "table" then return nil end
    value = run.parts[value] and value[path[index]] or rawget(value, path[index])
  end
  return not run:kind(value) and value or nil
end

-- Whether an expression reads a local or a global that has another value in the new run.
local function reads_an_edit(self, expression, file)
  local compared = self.compared
  local function value_in(run, its_file, path)
    return scalar_at(run, (self.cells[run]["@" .. its_file] or NONE)[path[1]], path)
  end
  for _, path in ipairs(expression.paths) do
    local before, after = value_in(compared.old, file, path), value_in(compared.new, compared.moved[file] or file, path)
    if not compared:same(before, after) then return true end
  end
  return false
end

-- The innermost of a text's functions that a token is in, or begins.
local function function_at(version, token)
  for nth = #version.functions, 2, -1 do
    local each = version.functions[nth]
    if each.first.from <= token.from and token.from <= each.last.from then return each end
  end
  return version.functions[1]
end

local function codes_of(expressions)
  return tables.map(expressions, function(expression) return expression.code end)
end

-- Pairs the lists of each function with those of its counterpart.
local function pair_lists(revision, olds, news, twins)
  local before, after = {}, {}
  for _, list in ipairs(olds) do table.insert(tables.within(before, function_at(revision.old, list.first)), list) end
  for _, list in ipairs(news) do table.insert(tables.within(after, function_at(revision.new, list.first)), list) end
  for holder, lists in next, before do
    local others = holder.nth > 1 and after[holder.twin] or NONE
    local paired = diff.new(codes_of(lists), codes_of(others)):pair_replaced(function() return true end)
    for from, to in next, paired.forward do twins[lists[from]] = others[to] end
  end
end

--- Has the `lists` of all the files, and in `edited` the new version of each that the edit changes.
function inline_steps.new(compared)
  local self = { compared = compared, cells = tables.memo(cells_of), lists = {}, edited = {} }
  for _, file in ipairs(ordered.keys(tables.filter(sources.texts, sources.is_project_file))) do
    local before, new_file = sources.texts[file], compared.moved[file] or file
    local after, olds, twins = compared.new.sources.texts[new_file] or before, step_lists.of(file, before), {}
    if olds[1] and before ~= after then
      pair_lists(compared.closures:revision(file, before), olds, step_lists.of(new_file, after), twins)
    end
    for _, list in ipairs(olds) do
      local twin = before == after and list or twins[list]
      self.edited[list] = twin and (twin.code ~= list.code or reads_an_edit(self, list, file)) and twin or nil
      table.insert(self.lists, list)
    end
  end
  return setmetatable(self, inline_steps)
end

-- The variables of the function that started a sequence which its steps have captured: { holder, index } by name.
local function find_captured(job, expression, value, found)
  if expression.kind == "function" then
    local outlined = function_at(job.revision.old, expression.first)
    for index, _, name in heap.upvalues(value) do
      found[name] = not job.closures.is_top_level(job.revision.old, outlined, name) and { value, index } or nil
    end
  end
  for _, part in ipairs { expression.items or NONE, expression.fields or NONE } do
    for key, inner in next, part do find_captured(job, inner, rawget(value, key), found) end
  end
  return found
end

-- As `closures:file_variable`, for any variable that the new list can name.
local function find_variable(job, name)
  if name == "_ENV" or job.closures.is_top_level(job.revision.new, job.holder, name) then
    return job.closures:file_variable(job.revision, name)
  end
  if job.captured[name] then return table.unpack(job.captured[name]) end
  local subject = name == "self" and job.subject
  if subject then return function() return subject end, 1 end
end

local function note_missing(job, name)
  job.problem = job.problem or ("they now need %s, which it never captured"):format(name)
end

-- A call could change the world in the middle of a merge.
local function evaluate(job, expression)
  local scope = {}
  if expression.has_code then job.problem = job.problem or "one of them is now the result of a call" end
  for _, path in ipairs(expression.paths) do
    local name = path[1]
    local holder, index = find_variable(job, name)
    if index then scope[name] = heap.child(holder, index) else scope[name] = rawget(environment.globals, name) end
    if scope[name] == nil and not index then note_missing(job, name) end
  end
  if job.problem then return nil end
  local ok, value = pcall(load("return " .. expression.code, "=a step", "t", scope))
  job.problem = not ok and ("%s fails"):format(expression.code) or nil
  return value
end

local function make_function(job, expression)
  local closure = job.closures.make(job.revision, function_at(job.revision.new, expression.first))
  for index, _, name in heap.upvalues(closure) do
    local holder, its_index = find_variable(job, name)
    if its_index then debug.upvaluejoin(closure, index, holder, its_index) else note_missing(job, name) end
  end
  return closure
end

local function align(job, olds, news)
  local function tokens(expressions, version)
    return tables.map(expressions, function(expression)
      local outlined = expression.kind == "function" and function_at(version, expression.first)
      return outlined and (version == job.revision.old and outlined.twin or outlined) or expression.code
    end)
  end
  local function sort_of(expression) return expression.kind == "other" and "number" or expression.first.kind end
  return diff.new(tokens(olds, job.revision.old), tokens(news, job.revision.new))
    :pair_replaced(function(from, to) return sort_of(olds[from]) == sort_of(news[to]) end)
end

-- The value for the expression `new`, in the place of the `live` one that `old` gave. Only new tables are written to.
local function revise(job, old, new, live)
  if old and old.kind ~= new.kind then old = nil end
  if new.kind == "function" then
    local twin = old and function_at(job.revision.old, old.first).twin
    return twin == function_at(job.revision.new, new.first) and live or make_function(job, new)
  end
  if old and old.code == new.code and not reads_an_edit(job.self, old, job.file) then return live end
  if new.kind ~= "table" then return evaluate(job, new) end
  old, live = old or { items = NONE, fields = NONE }, old and live or NONE
  local revised = tables.filter(live, function(key) return not (old.items[key] or old.fields[key]) end)
  local aligned = align(job, old.items, new.items)
  for to, item in ipairs(new.items) do
    local from = aligned.backward[to]
    revised[to] = revise(job, old.items[from], item, rawget(live, from))
  end
  for key, field in ordered.pairs(new.fields) do
    revised[key] = revise(job, old.fields[key], field, rawget(live, key))
  end
  return revised, aligned.forward
end

--- A sequence's new steps, and the new index of each old one; or nil, with a note for the report if it needs one.
function inline_steps:revise(timer)
  local makers, steps, closures = step_lists.makers(timer, self.lists), timer.arguments.steps, self.compared.closures
  local edited = tables.map(makers, function(list) return self.edited[list] and list end)
  local old, new = edited[1], self.edited[edited[1]]
  if not old then return nil end
  local revision = closures:revision(old.file, sources.texts[old.file])
  local job = {
    self = self, closures = closures, revision = revision, file = old.file,
    holder = function_at(revision.new, new.first), subject = new.is_on_self and timer.arguments.subject,
  }
  job.captured = find_captured(job, old, steps, {})
  for _, other in ipairs(makers) do
    if (self.edited[other] or other).code ~= new.code then job.problem = "another line could have started it" end
  end
  local revised, forward = revise(job, old, new, steps)
  if not job.problem then return forward and revised, forward end
  closures:note_left(timer, new.file, new.line, job.problem)
end

return inline_steps
