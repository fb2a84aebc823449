-- Walks a trial run's heap once, to list its nodes, find those that have several holders, and name each for the report.
local ordered = require "core.ordered"
local side = require "reload.side"

local function stem(file)
  return file:match("([^/]*)%.lua$") or file
end

local function extend(path, key)
  if type(key) ~= "string" then return ("%s[%s]"):format(path, type(key) == "number" and key or "…") end
  return path == "" and key or path .. "." .. key
end

-- A place is { group, path }: whose it is (a class's or a file's name, or ""), and the way from there.
local function place_of(run, holder, key, node)
  local outer, kind = run.places[holder], run:kind(holder)
  if run:kind(node) == "cell" then return { group = stem(node.source), path = node.name } end
  if holder == run.require("scripting.project").results then return { group = stem(key), path = "" } end
  if kind == "cell" then return outer end
  if kind == "class" then
    return { group = outer.group, path = "", is_quiet = key ~= "members" and key ~= "statics" }
  end
  return { group = outer.group, path = extend(outer.path, key), is_quiet = outer.is_quiet or kind == "record" }
end

local function sorted_edges(run, node)
  local edges, leading = run:edges(node), {}
  for key, value in next, edges do leading[key] = not run.fixed[value] and run:kind(value) and value or nil end
  return next(leading) and ordered.keys(leading) or leading, edges
end

--- Sets `run.nodes`, `run.shared` and `run.places`. `records` are the run's, in order.
return function(run, records)
  local nodes, places, shared = {}, {}, {}
  run.nodes, run.places, run.shared = nodes, places, shared
  local function add(node, place)
    nodes[#nodes + 1], places[node] = node, place
  end

  local classes = run.require("scripting.provenance").classes
  for _, key in ipairs(ordered.keys(classes)) do
    local subject = classes[key]
    run.fixed[subject.static], run.fixed[subject.__instanceDict], run.fixed[subject.subclasses] = true, true, true
    add(subject, { group = subject.name, path = "" })
  end
  for _, root in ipairs(run:roots()) do add(root, { group = "", path = "" }) end
  for _, record in ipairs(records) do
    add(record, { group = "", path = "", is_quiet = true })
    add(record.object, { group = "", path = "", is_quiet = true })
  end

  for _, holder in ipairs(nodes) do
    local keys, edges = sorted_edges(run, holder)
    for _, key in ipairs(keys) do
      local node = edges[key]
      if places[node] then
        shared[node] = true
      else
        add(node, place_of(run, holder, key == side.METATABLE and "(metatable)" or key, node))
      end
    end
  end
end
