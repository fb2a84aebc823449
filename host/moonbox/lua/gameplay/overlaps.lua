-- Finds the CollisionBoxComponents that overlap, and emits their CollisionEvents.
-- Each box goes in the finest grid whose cells are as large as it is, so huge and tiny ones mix at no cost.
local events = require "entities.events"
local motion = require "entities.motion"
local ordered = require "core.ordered"
local pausing = require "entities.pausing"
local roster = require "core.roster"
local state = require "core.state"
local tables = require "core.tables"

local overlaps = {}

overlaps.active = roster.new() -- of components

local UNSET_SIDE = 32 -- pixels
local FINEST_CELL = 4 -- pixels
local COLUMN = 1 << 32 -- between the keys of two cells that are side by side
local NONE = {}

local floor, within = math.floor, tables.within

--- A component's "width" or "height".
function overlaps.side(component, side)
  local sprite = component.owner and state.records[component.owner.sprite]
  return component[side] or sprite and sprite[side] * component.owner.scale or UNSET_SIDE
end

local function box_of(component)
  local entity = motion.current(component.owner)
  local width, height = overlaps.side(component, "width"), overlaps.side(component, "height")
  local left, bottom = entity.x + component.offset_x - width / 2, entity.y + component.offset_y - height / 2
  local cell = FINEST_CELL
  while cell < width or cell < height do cell = cell * 2 end
  return {
    entity = entity, order = component.order, cell = cell,
    left = left, bottom = bottom, right = left + width, top = bottom + height,
  }
end

-- Gives the boxes in order, and the same by world, cell size, and the cell of their bottom left corner.
local function gather()
  local boxes, worlds = {}, {}
  for component in overlaps.active:each() do
    if component.owner.spawned and not (pausing.is_any and pausing.holds(component.owner)) then
      local box = box_of(component)
      local grid = within(within(worlds, box.entity.world), box.cell)
      table.insert(within(grid, floor(box.left / box.cell) * COLUMN + floor(box.bottom / box.cell)), box)
      boxes[#boxes + 1] = box
    end
  end
  return boxes, worlds
end

-- A pair is found once: by the box in the finer grid, or else by the older.
local function meet(box, others)
  for _, other in ipairs(others) do
    if box.left < other.right and other.left < box.right and box.bottom < other.top and other.bottom < box.top
      and box.entity ~= other.entity and (box.cell < other.cell or box.order < other.order) then
      table.insert(within(box, "met"), other)
      table.insert(within(other, "met"), box)
    end
  end
end

local function search(box, grid, cell)
  local lowest, highest = floor(box.bottom / cell) - 1, floor(box.top / cell)
  for column = floor(box.left / cell) - 1, floor(box.right / cell) do
    for row = lowest, highest do
      local others = grid[column * COLUMN + row]
      if others then meet(box, others) end
    end
  end
end

function overlaps.emit()
  if not events.is_heard("CollisionEvent") then return end
  local boxes, worlds = gather()
  for _, box in ipairs(boxes) do
    for cell, grid in next, worlds[box.entity.world] do
      if cell >= box.cell then search(box, grid, cell) end
    end
  end
  for _, box in ipairs(boxes) do
    if box.met then table.sort(box.met, ordered.by_creation) end
    for _, other in ipairs(box.met or NONE) do
      events.post { type = "CollisionEvent", actor = box.entity.object, other = other.entity.object }
    end
  end
end

return overlaps
