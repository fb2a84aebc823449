-- Finds what the edit changed: each key and cell that differs between the two trial runs. It changes nothing itself.
local deep = require "scripting.deep"
local heap = require "state.heap"
local lists = require "reload.lists"
local ordered = require "core.ordered"
local records = require "entities.records"
local tables = require "core.tables"

local edits = {}

local IDENTITY = { object = true, class = true, order = true, id = true, owner = true, number = true }

-- A list of entities or shapes is edited by its members, not by index: the live one may have gained or lost some.
local function is_member_list(run, list)
  if list == nil then return true end
  if run:kind(list) ~= "table" or not tables.is_list(list) then return false end
  for index = 1, rawlen(list) do
    local kind = run:kind(rawget(list, index))
    if kind ~= "record" and kind ~= "object" then return false end
  end
  return true
end

local function are_member_lists(compared, before, after)
  return is_member_list(compared.old, before) and is_member_list(compared.new, after)
    and (next(before or {}) or next(after or {}))
end

-- Calls `visit(key, before, after)` for each key of either table. A key that is a node is given as the new run's.
local function each_key(compared, old_edges, new_edges, visit)
  for key, after in next, new_edges do
    visit(key, rawget(old_edges, compared.to_old[key] or key), after)
  end
  for key, before in next, old_edges do
    if rawget(new_edges, compared.to_new[key] or key) == nil then visit(compared.to_new[key] or key, before, nil) end
  end
end

-- With `is_list`, the keys of the list are left out.
local function table_changes(compared, node, twin, is_list)
  local changes
  each_key(compared, compared.old:edges(node), compared.new:edges(twin), function(key, before, after)
    if is_list and lists.is_index(key) or not compared:is_changed(before, after) then return end
    if before ~= nil and compared:live_key(key) == nil then return end -- play has taken the entry out
    changes = changes or {}
    changes[key] = { before = before, after = after }
  end)
  return changes
end

-- x goes with y: a position is one setting.
local function partner(key)
  return (key:gsub("[xy]$", { x = "y", y = "x" }))
end

local function record_changes(compared, record, twin)
  local changes
  each_key(compared, record, twin, function(key, before, after)
    if IDENTITY[key] or record.family.derived[key] or records.UNMERGED[key] then return end
    if records.SCRIPT_KEYS[key] then
      if not compared:is_changed(before, after) then return end
    elseif not compared:differs(before, after) then
      return
    end
    changes = changes or {}
    changes[key] = { before = before, after = after, is_member_list = are_member_lists(compared, before, after) }
    local other = partner(key)
    if type(twin[other]) ~= "number" then return end
    changes[other] = changes[other] or { after = twin[other], is_quiet = true }
  end)
  return changes
end

-- With the scene as it was, a field that no prop gives has changed through something like a value that `initialize`
-- reads. Like a default, that reaches only the entities that still have the old one.
local function skip_played_fields(compared, changes, live, twin)
  local given = compared.new.records[twin].given or {}
  for key, change in next, changes do
    local is_scalar = not compared.old:kind(change.before)
    if is_scalar and given[key] == nil and rawget(live, key) ~= change.before then changes[key] = nil end
  end
  return next(changes) ~= nil and changes or nil
end

local function is_worked_out(change, live)
  if type(change.before) ~= "number" or type(change.after) ~= "number" then return false end
  return type(live) == "table" and next(live) ~= nil and not next(tables.filter(live, function(_, value)
    return type(value) ~= "number"
  end))
end

local function start_anew(compared, found, by_node, node)
  local edit, live = by_node[node], compared.new.to_live[node]
  if not edit then
    edit = { node = node, live = live, kind = "table", changes = {} }
    found[#found + 1], by_node[node] = edit, edit
  end
  for _, key in ipairs(deep.keys(live, node)) do
    local before, after = rawget(compared.to_old[node], key), rawget(node, key)
    if type(key) == "string" and not edit.changes[key] and compared:is_played(before, rawget(live, key)) then
      edit.changes[key] = { before = before, after = after }
    end
  end
  edit.keys = ordered.keys(edit.changes)
end

-- A library may turn a number that it was given into a table of numbers as it begins, as one for tweens does with a
-- target. A new number there would break it, so the object that has the number goes back to how the file makes it.
local function restart_objects(compared, found)
  local by_node = {}
  for _, edit in ipairs(found) do by_node[edit.node] = edit end
  for _, edit in ipairs(table.move(found, 1, #found, 1, {})) do
    local place = edit.kind == "table" and compared.new.places[edit.node]
    local outer = place and place.outer and place.outer.node
    local is_object = compared.new:kind(outer) == "table" and debug.getmetatable(outer)
      and place.outer.path:find("]$") and compared.to_old[outer] and compared.new.to_live[outer]
    for _, key in ipairs(is_object and edit.keys or {}) do
      if is_worked_out(edit.changes[key], rawget(edit.live, key)) then
        start_anew(compared, found, by_node, edit.node)
        start_anew(compared, found, by_node, outer)
        break
      end
    end
  end
end

local function is_gone(record, twin)
  return record.removed_at or twin.owner and not record.owner -- a component that play took off
end

--- A list of { node: the new run's, live, kind, changes: { before, after, is_member_list } by key, keys: in order }.
--- A table whose list was edited has `old_list` too, the old run's table.
function edits.find(compared)
  local found, old, scene = {}, compared.old, compared.scene
  local is_same_scene = scene and old.sources.texts[scene] == compared.new.sources.texts[scene]
  for _, node in ipairs(old.nodes) do
    local twin, live, kind = compared.to_new[node], old.to_live[node], old:kind(node)
    local record = kind == "record" and live or kind == "object" and heap.live.records[live]
    local is_live = twin and live and not (record and is_gone(record, compared.new.records[twin] or twin))
    if is_live and kind ~= "function" and kind ~= "class" then
      local is_list = kind == "table" and lists.is_edited(compared, node, twin)
      local changes = (kind == "record" and record_changes or table_changes)(compared, node, twin, is_list)
        or is_list and {}
      if changes and kind == "object" and is_same_scene then
        changes = skip_played_fields(compared, changes, live, twin)
      end
      if changes then
        local edit = { node = twin, live = live, kind = kind, changes = changes, keys = ordered.keys(changes) }
        found[#found + 1], edit.old_list = edit, is_list and node
      end
    end
  end
  restart_objects(compared, found)
  return found
end

return edits
