-- The cells of a map's layers. A cell's code is a tile's id under its flips, or 0.
--
-- A chunk is a square of cells as one string: six hex digits each, in rows from the bottom. A layer has the file's, by
-- the key "x y". What scripts have set is apart, in a Tilemap's `painted`: chunks in which the other cells are KEEP.
local layouts = require "core.layouts"
local provenance = require "scripting.provenance"
local records = require "entities.records"
local tables = require "core.tables"

local cells = {}

local SIDE, DIGITS = layouts.CHUNK_SIDE, 6
local KEEP, EMPTY = ("."):rep(DIGITS), ("0"):rep(DIGITS)
local UNPAINTED, BLANK = KEEP:rep(SIDE * SIDE), EMPTY:rep(SIDE * SIDE)
local ROW = ("c" .. DIGITS):rep(SIDE)
local NONE = {}

cells.SIDE = SIDE

records.declare(records.ENTITY, { kept = "painted" })

local codes = tables.memo(function(digits) return tonumber(digits, 16) or false end)

function cells.key(x, y)
  return ("%d %d"):format(x, y)
end

-- The key of a cell's chunk, and where its digits begin there.
local function locate(column, row)
  return cells.key(column // SIDE, row // SIDE), (row % SIDE * SIDE + column % SIDE) * DIGITS + 1
end

local function digits_at(chunk, at)
  return chunk:sub(at, at + DIGITS - 1)
end

local function painted_key(layer, key)
  return layer.key .. "\n" .. key
end

--- The layer, if the map has it, and the chunk's key, for a key of `painted`.
function cells.owner(map, key)
  local layer_key, chunk_key = key:match("^(.*)\n(%-?%d%d?%d?%d?%d?%d?%d? %-?%d%d?%d?%d?%d?%d?%d?)$")
  local layer = map.by_key[layer_key]
  return layer and layer.chunks and layer, chunk_key
end

--- The column and the row of a chunk's first cell.
function cells.corner(key)
  local x, y = key:match("(%S+) (%S+)")
  return tonumber(x) * SIDE, tonumber(y) * SIDE
end

-- What a top level makes may depend on the tiles that it reads, itself or through the physics.
local function note_read()
  if provenance.file() then provenance.looked_up[provenance.TILES] = true end
end

function cells.get(record, layer, column, row)
  note_read()
  local key, at = locate(column, row)
  local painted = record.painted and record.painted[painted_key(layer, key)]
  return painted and codes[digits_at(painted, at)] or codes[digits_at(layer.chunks[key] or BLANK, at)]
end

function cells.set(record, layer, column, row, code)
  local key, at = locate(column, row)
  local painted, own_key = tables.within(record, "painted"), painted_key(layer, key)
  local chunk = painted[own_key] or UNPAINTED
  painted[own_key] = chunk:sub(1, at - 1) .. ("%06x"):format(code) .. chunk:sub(at + DIGITS)
end

local function unpacked(chunk)
  local list = {}
  for first = 0, SIDE * SIDE - 1, SIDE do
    local row = { string.unpack(ROW, chunk, first * DIGITS + 1) }
    table.move(row, 1, SIDE, first + 1, list)
  end
  return list
end

--- A chunk's codes as a list; and, if scripts have set any, the list of its `painted` digits.
function cells.read(record, layer, key)
  note_read()
  local painted = record.painted and record.painted[painted_key(layer, key)]
  local list, over = unpacked(layer.chunks[key] or BLANK), painted and unpacked(painted)
  for place = 1, #list do list[place] = over and codes[over[place]] or codes[list[place]] end
  return list, over
end

function cells.is_painted(over, place)
  return over ~= nil and over[place] ~= KEEP
end

--- The keys of `painted` whose chunks are not as in `seen`, as a set. It makes `seen` the same.
function cells.take_repainted(record, seen)
  local painted, found = record.painted or NONE, {}
  for key in next, seen do
    if not painted[key] then seen[key], found[key] = nil, true end
  end
  for key, chunk in next, painted do
    if seen[key] ~= chunk then seen[key], found[key] = chunk, true end
  end
  return found
end

function cells.is_chunk(text)
  return type(text) == "string" and #text == #UNPAINTED and not text:find("[^%x.]")
end

--- Goes from one version of a layer to another; either may be nil. Where the file has changed a cell, it wins over
--- what a script set. Gives how many cells it changed, and how many of those a script had set otherwise.
function cells.rebase(record, before, after)
  local olds, news, changed, lost = before and before.chunks or NONE, after and after.chunks or NONE, 0, 0
  for key in next, tables.copy(olds, tables.copy(news)) do
    if olds[key] ~= news[key] then
      local own_key = painted_key(after or before, key)
      local old, new, painted = unpacked(olds[key] or BLANK), unpacked(news[key] or BLANK), record.painted or NONE
      local over = unpacked(painted[own_key] or UNPAINTED)
      for place = 1, #old do
        if old[place] ~= new[place] then
          changed, lost = changed + 1, lost + (over[place] ~= KEEP and over[place] ~= new[place] and 1 or 0)
          over[place] = KEEP
        end
      end
      if painted[own_key] then painted[own_key] = table.concat(over) ~= UNPAINTED and table.concat(over) or nil end
    end
  end
  return changed, lost
end

-- For an edit of the scene's own calls to SetTile, which must leave play's cells of the same chunk alone.
function records.MERGES.painted(before, after, live)
  before, after, live = before or NONE, after or NONE, live or {}
  for key in next, tables.copy(before, tables.copy(after)) do
    local old, new = unpacked(before[key] or UNPAINTED), unpacked(after[key] or UNPAINTED)
    local over = unpacked(live[key] or UNPAINTED)
    for place = 1, #over do over[place] = old[place] == new[place] and over[place] or new[place] end
    live[key] = table.concat(over)
  end
  return live
end

return cells
