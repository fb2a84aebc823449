-- Finds what the edit changed: each key and cell that differs between the two trial runs. It changes nothing itself.
local heap = require "state.heap"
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

-- A node that is paired with a live one is edited in place. Where play has put something else, an edit replaces that.
local function is_changed(compared, before, after)
  if not compared:same(before, after) then return true end
  return compared.old.places[before] ~= nil and not compared.old.to_live[before] and compared:differs(before, after)
end

local function table_changes(compared, node, twin)
  local changes
  each_key(compared, compared.old:edges(node), compared.new:edges(twin), function(key, before, after)
    if not is_changed(compared, before, after) then return end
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
    if IDENTITY[key] or record.family.derived[key] then return end
    if records.SCRIPT_KEYS[key] then
      if not is_changed(compared, before, after) then return end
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

local function is_gone(record, twin)
  return record.removed_at or twin.owner and not record.owner -- a component that play took off
end

--- A list of { node: the new run's, live, kind, changes: { before, after, is_member_list } by key, keys: in order }.
--- A list of entities or shapes has `members = { before, after }` too.
function edits.find(compared)
  local found, old, scene = {}, compared.old, compared.scene
  local is_same_scene = scene and old.sources.texts[scene] == compared.new.sources.texts[scene]
  for _, node in ipairs(old.nodes) do
    local twin, live, kind = compared.to_new[node], old.to_live[node], old:kind(node)
    local record = kind == "record" and live or kind == "object" and heap.live.records[live]
    local is_live = twin and live and not (record and is_gone(record, compared.new.records[twin] or twin))
    if is_live and kind ~= "function" and kind ~= "class" then
      local changes = (kind == "record" and record_changes or table_changes)(compared, node, twin)
      if changes and kind == "object" and is_same_scene then
        changes = skip_played_fields(compared, changes, live, twin)
      end
      if changes then
        local edit = { node = twin, live = live, kind = kind, changes = changes, keys = ordered.keys(changes) }
        if kind == "table" and are_member_lists(compared, node, twin) and tables.is_list(live) then
          edit.members = { before = node, after = twin }
        end
        found[#found + 1] = edit
      end
    end
  end
  return found
end

return edits
