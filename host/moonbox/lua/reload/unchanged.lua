-- Pairs the entities that both runs made alike and of plain data, as most of a level is, to spare them the rest.
local tables = require "core.tables"

local unchanged = {}

local next, type, get_metatable = next, type, debug.getmetatable

local IDENTITY = tables.set "object class order id owner own_shape shapes"
local DEEPEST = 3 -- tables, in a record
local NONE = {}

local function is_other_number(a, b)
  return type(a) == "number" and math.type(a) ~= math.type(b)
end

local function is_alike(compared, before, after, depth, ignored)
  for key, value in next, before do
    local other = rawget(after, key)
    if type(value) == "table" and not ignored[key] then
      if type(other) ~= "table" then return false end
      if get_metatable(value) or get_metatable(other) then
        if not rawequal(compared.to_new[value], other) then return false end
      elseif depth == 0 or not is_alike(compared, value, other, depth - 1, NONE) then
        return false
      end
    elseif not ignored[key] and (value ~= other or is_other_number(value, other)) then
      return false
    end
  end
  for key in next, after do
    if rawget(before, key) == nil and not ignored[key] then return false end
  end
  return true
end

-- A table in a field may be held elsewhere too, and so has to be paired.
local function is_same_record(compared, before, after, ignored)
  return compared.to_new[before.class] == after.class
    and is_alike(compared, before, after, DEEPEST, ignored[before.family])
    and is_alike(compared, before.object, after.object, 0, NONE)
    and compared.to_new[get_metatable(before.object)] == get_metatable(after.object)
end

local function is_same_entity(compared, before, after, ignored)
  local shapes, others = before.shapes or NONE, after.shapes or NONE
  if #shapes ~= #others or not is_same_record(compared, before, after, ignored) then return false end
  for index, shape in ipairs(shapes) do
    if (shape == before.own_shape) ~= (others[index] == after.own_shape) then return false end
    if not is_same_record(compared, shape, others[index], ignored) then return false end
  end
  return true
end

local function settle(compared, before, after)
  local to_new, to_old, old, new = compared.to_new, compared.to_old, compared.old.fixed, compared.new.fixed
  local object, twin = before.object, after.object
  to_new[before], to_new[object], to_old[after], to_old[twin] = after, twin, before, object
  old[before], old[object], new[after], new[twin] = true, true, true, true
end

local function entities_by_site(births)
  local sites = {}
  for _, birth in ipairs(births) do
    if birth.record.id then table.insert(tables.within(sites, birth.site), birth.record) end
  end
  return sites
end

--- Pairs the nth that a site made with the other run's nth, if they are alike, and makes them `fixed` in both heaps.
function unchanged.set_aside(compared)
  local ignored = tables.memo(function(family) return tables.copy(IDENTITY, tables.copy(family.derived)) end)
  local news = entities_by_site(compared.new.births)
  for site, olds in next, entities_by_site(compared.old.births) do
    for index, after in ipairs(news[site] or NONE) do
      local before = olds[index]
      if before and is_same_entity(compared, before, after, ignored) then
        settle(compared, before, after)
        for at, shape in ipairs(before.shapes or NONE) do settle(compared, shape, after.shapes[at]) end
      end
    end
  end
end

return unchanged
