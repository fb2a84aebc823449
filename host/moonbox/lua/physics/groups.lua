-- Named groups, and which of them pass through each other. A world's `passes[a][b]` is true if they do.
-- Only a group with such a rule needs one of pymunk's 32 bits; all the others share the lowest.
local fault = require "core.fault"
local ordered = require "core.ordered"
local spelling = require "core.spelling"
local state = require "core.state"

local groups = {}

groups.DEFAULT = "default"

local MOST_RULED, ALL = 31, 0xFFFFFFFF
local NONE = {}

local unchecked = {} -- the names given to SetCollides since the last step

local function filters_of(passes)
  local bits, filters = {}, {}
  for index, name in ipairs(ordered.keys(passes)) do bits[name] = index <= MOST_RULED and 1 << index or 0 end
  for name, others in next, passes do
    local mask = ALL
    for other in next, others do mask = mask & ~(bits[other] or 0) end
    filters[name] = { math.max(bits[name], 1), mask }
  end
  return filters
end

--- Works out a world's filters again. Gives whether any has changed.
function groups.refresh(world)
  local old, new = world._filters or NONE, filters_of(world.passes or NONE)
  world._filters = new
  for name, filter in next, new do
    if not old[name] or old[name][1] ~= filter[1] or old[name][2] ~= filter[2] then return true end
  end
  return #ordered.keys(old) ~= #ordered.keys(new)
end

--- A body's category and mask.
function groups.filter(body)
  local filter = state.worlds[body.world]._filters[body.group]
  if filter then return filter[1], filter[2] end
  return 1, ALL
end

function groups.collide(world, a, b)
  return not ((world.passes or NONE)[a] or NONE)[b]
end

local function set_rule(passes, name, other, passing)
  local others = passes[name] or {}
  others[other] = passing or nil
  passes[name] = next(others) and others
end

function groups.set_collides(world, a, b, collides)
  local passes = world.passes or {}
  local ruled = #ordered.keys(passes) + (passes[a] and 0 or 1) + ((passes[b] or a == b) and 0 or 1)
  if not collides and ruled > MOST_RULED then
    fault.raise("World:SetCollides: a world can keep at most %d groups apart, and %s and %s would make %d. Let some "
      .. "share a name.", MOST_RULED, fault.show(a), fault.show(b), ruled)
  end
  set_rule(passes, a, b, not collides)
  set_rule(passes, b, a, not collides)
  world.passes = next(passes) and passes
  table.move({ a, b }, 1, 2, #unchecked + 1, unchecked)
end

--- Warns of the names given to SetCollides that no entity has.
function groups.check_names()
  if not unchecked[1] then return end
  local used = { [groups.DEFAULT] = true }
  for _, record in ipairs(state.entities) do used[record.group or groups.DEFAULT] = true end
  for _, name in ipairs(unchecked) do
    if not used[name] then
      fault.warn("group " .. name, "SetCollides names the group %s, which nothing has yet.%s", fault.show(name),
        spelling.suggest(name, used))
    end
  end
  unchecked = {}
end

return groups
