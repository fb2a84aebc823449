-- Finds the few objects and records of the live world that may hold a script's function, among the very many.
local records = require "entities.records"
local state = require "core.state"

local next, type, get_metatable = next, type, debug.getmetatable

local DEEPEST, MOST_FIELDS = 2, 32 -- what is larger counts as a carrier, and so is not looked through for each holder
local NEVER_STARTED = { [records.ENTITY] = true, [records.families.shape] = true }

local function is_inert(node, depth)
  local room = MOST_FIELDS
  for key, value in next, node do
    local key_kind, kind = type(key), type(value)
    room = room - 1
    if room < 0 or kind == "function" or key_kind ~= "string" and key_kind ~= "number" then return false end
    if kind == "table" and (depth == 0 or get_metatable(value) or not is_inert(value, depth - 1)) then return false end
  end
  return true
end

--- Gives { objects: those with more in their fields than plain data, started: the records that are at work }.
return function()
  local objects, started = {}, {}
  local skipped = {} -- by an object's metatable: fetching each record from memory would double the time
  for object, record in next, state.records do
    if next(object) ~= nil and not is_inert(object, DEEPEST) then objects[#objects + 1] = object end
    local meta = get_metatable(object)
    if not skipped[meta] then
      if record._started then started[#started + 1] = record end
      if meta then skipped[meta] = NEVER_STARTED[record.family] end
    end
  end
  return { objects = objects, started = started }
end
