-- Writes one edit into its live table, record or cell.
local environment = require "scripting.environment"
local heap = require "state.heap"
local lists = require "reload.lists"
local records = require "entities.records"
local state = require "core.state"

local NONE = {}

local function merge_list(compared, adopter, before, after, live)
  local function adopt(item) return adopter:adopt(item) end
  return (lists.merge(compared, before or NONE, after or NONE, live or NONE, adopt))
end

local function is_map(value)
  return type(value) == "table" and not debug.getmetatable(value) and rawlen(value) == 0
end

local function record_value(compared, adopter, record, key, change)
  local before, after, live = change.before, change.after, rawget(record, key)
  if records.MERGES[key] then return records.MERGES[key](before, after, live) end
  if change.is_member_list then
    local merged = merge_list(compared, adopter, before, after, live)
    return (after or merged[1]) and merged
  end
  if after and (record.family.tick_keys or NONE)[key] then return after + state.tick end
  if records.SCRIPT_KEYS[key] or not (is_map(live) and is_map(before or NONE) and is_map(after or NONE)) then
    return adopter:adopt(after)
  end
  for inner in next, before or NONE do
    if (after or NONE)[inner] == nil then live[inner] = nil end
  end
  for inner, value in next, after or NONE do
    if compared:differs((before or NONE)[inner], value) then live[inner] = adopter:adopt(value) end
  end
  return live
end

--- `edit` is one of those that edits.lua finds.
return function(compared, adopter, edit)
  local live = edit.live
  local before = edit.old_list
  if before then
    lists.write(live, merge_list(compared, adopter, before, edit.node, live), before, compared.former_items)
  end
  for _, key in ipairs(edit.keys) do
    local change = edit.changes[key]
    if edit.kind == "record" then
      rawset(live, key, record_value(compared, adopter, live, key, change))
    elseif edit.kind == "cell" then
      debug.setupvalue(live.read, 1, adopter:adopt(change.after))
    elseif rawequal(key, heap.METATABLE) then
      debug.setmetatable(live, adopter:adopt(change.after))
    elseif not (change.after == nil and compared.kept_classes[rawget(live, key)]) then
      if live == environment.globals then environment.typed[key] = nil end
      rawset(live, compared:live_key(key) or adopter:adopt(key), adopter:adopt(change.after))
    end
  end
end
