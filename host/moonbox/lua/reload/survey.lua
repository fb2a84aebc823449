-- Walks a trial run's heap once, to list its nodes, find those that are shared, and name each for the report.
local fault = require "core.fault"
local heap = require "state.heap"
local lexer = require "core.lexer"
local ordered = require "core.ordered"

local survey = {}

local function stem(file)
  return file:match("([^/@]*)%.lua$") or file
end

local LONGEST_PATH = 100 -- bytes; the paths along a linked list would take memory by the square of its length

--- The path to what a table has under a key.
function survey.extend(path, key)
  if #path > LONGEST_PATH then return path:find("…$") and path or path .. "…" end
  if type(key) ~= "string" then return ("%s[%s]"):format(path, type(key) == "number" and key or "…") end
  if not lexer.is_name(key) and key ~= "(metatable)" then return ("%s[%s]"):format(path, fault.show(key)) end
  return path == "" and key or path .. "." .. key
end

-- A place is { group, path }: whose it is (a class's or a file's name, or ""), and the way from there. It has its
-- `node` too, and the `outer` place that leads there.
local function place_of(run, parent, key, node)
  local outer, kind = run.places[parent], run:kind(parent)
  if run:kind(node) == "cell" then return { group = stem(node.source), path = node.name } end
  if parent == run.project.results then return { group = stem(key), path = "" } end
  if kind == "cell" then return { group = outer.group, path = outer.path, is_quiet = outer.is_quiet } end
  if kind == "class" then
    return { group = outer.group, path = "", is_quiet = key ~= "members" and key ~= "statics" }
  end
  return { group = outer.group, path = survey.extend(outer.path, key), is_quiet = outer.is_quiet or kind == "record" }
end

local function is_followed(run, value)
  return not run.fixed[value] and run:kind(value) and not rawequal(value, heap.METATABLE)
end

local function sorted_edges(run, node)
  local edges, leading = run:edges(node), {}
  for key, value in next, edges do leading[key] = is_followed(run, value) or is_followed(run, key) or nil end
  return next(leading) and ordered.keys(leading) or leading, edges
end

--- Sets `run.nodes`, `run.shared` and `run.places`. `records` are the run's, in order.
function survey.take(run, records)
  local roots, places, shared = {}, {}, {}
  run.places, run.shared = places, shared
  local function add(root, place)
    roots[#roots + 1], places[root], place.node = root, place, root
  end

  local classes = run.provenance.classes
  for _, key in ipairs(ordered.keys(classes)) do
    local subject = classes[key]
    run.fixed[subject.static], run.fixed[subject.__instanceDict], run.fixed[subject.subclasses] = true, true, true
    add(subject, { group = subject.name, path = "" })
  end
  for _, root in ipairs(run:roots()) do add(root, { group = "", path = "" }) end
  local named = #roots
  for _, record in ipairs(records) do
    add(record, { group = "", path = "", is_quiet = true })
    add(record.object, { group = "", path = "", is_quiet = true })
  end

  local function expand(parent, visit)
    local keys, edges = sorted_edges(run, parent)
    local function reach(key, node)
      if places[node] then
        shared[node] = true
      elseif is_followed(run, node) then
        places[node] = place_of(run, parent, rawequal(key, heap.METATABLE) and "(metatable)" or key, node)
        places[node].node, places[node].outer = node, places[parent]
        visit(node)
      end
    end
    for _, key in ipairs(keys) do
      reach(key, key)
      reach(key, edges[key])
    end
  end
  -- Records go last, so that a table which a file names and a record holds, as a sequence's steps, has the file's name.
  run.nodes = heap.walk(table.move(roots, 1, named, 1, {}), expand)
  local rest = heap.walk(table.move(roots, named + 1, #roots, 1, {}), expand)
  table.move(rest, 1, #rest, #run.nodes + 1, run.nodes)
end

return survey
