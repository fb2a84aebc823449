-- Writes JSON whose values survive any tool that reformats it. A piece of a document is JSON text, a list of pieces, or
-- an object: a list of keys and pieces in turn, marked as one.
local json = {}

local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n", ["\t"] = "\\t" }
local EXACT = 1 << 53 -- many tools keep every number as a double

local function escape(character)
  return ESCAPES[character] or ("\\u%04x"):format(character:byte())
end

local function hex(character)
  return ("%02x"):format(character:byte())
end

function json.string(text)
  if not utf8.len(text) then return ('{"$bytes": "%s"}'):format((text:gsub(".", hex))) end
  return '"' .. text:gsub('[\0-\31\127"\\]', escape) .. '"'
end

--- The shortest text that gives a finite float back.
function json.digits(number)
  for digits = 15, 16 do
    local text = ("%." .. digits .. "g"):format(number)
    if tonumber(text) + 0.0 == number then return text end
  end
  return ("%.17g"):format(number)
end

function json.number(number)
  if math.type(number) == "integer" then
    return (number >= -EXACT and number <= EXACT and "%d" or '{"$integer": "%d"}'):format(number)
  end
  if number ~= number then return '{"$float": "nan"}' end
  if math.abs(number) == math.huge then return number > 0 and '{"$float": "inf"}' or '{"$float": "-inf"}' end
  if number % 1 ~= 0 then return json.digits(number) end
  return ('{"$float": "%s"}'):format(json.digits(number))
end

--- A key whose piece is nil is left out.
function json.add(object, key, piece)
  local length = #object
  if piece ~= nil then object[length + 1], object[length + 2] = key, piece end
end

--- Takes keys and pieces in turn.
function json.object(...)
  local object, given = { is_object = true }, table.pack(...)
  for at = 1, given.n, 2 do json.add(object, given[at], given[at + 1]) end
  return object
end

--- `resolve(piece, depth)` gives what to write for a piece that has `is_node`. The first `levels` have a line an item.
function json.write(piece, resolve, levels, indent, depth)
  depth = (depth or 0) + 1
  while type(piece) == "table" and piece.is_node do piece = resolve(piece, depth) end
  if type(piece) == "string" then return piece end
  local items, inner = {}, levels > 0 and indent .. "  " or indent
  for at = piece.is_object and 2 or 1, #piece, piece.is_object and 2 or 1 do
    local text = json.write(piece[at], resolve, levels - 1, inner, depth)
    items[#items + 1] = piece.is_object and json.string(piece[at - 1]) .. ": " .. text or text
  end
  local open, close = piece.is_object and "{" or "[", piece.is_object and "}" or "]"
  if levels <= 0 or not items[1] then return open .. table.concat(items, ", ") .. close end
  return open .. "\n" .. inner .. table.concat(items, ",\n" .. inner) .. "\n" .. indent .. close
end

return json
