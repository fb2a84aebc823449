-- A log is packed rows, oldest first, as a list of strings. A snapshot shares strings, so a long log costs it little.
local logs = {}

local CHUNK = 512 -- bytes; a string that has as many gets no more rows

--- Gives whether the row began a new string, which is the time to think of removing the first.
function logs.append(log, row)
  local last = log[#log]
  if last and #last < CHUNK then
    log[#log] = last .. row
    return false
  end
  log[#log + 1] = row
  return true
end

--- Whether a value from a save is a log of rows that have so many numbers.
function logs.is_sound(log, size)
  if type(log) ~= "table" then return false end
  for index = 1, #log do
    if type(log[index]) ~= "string" or log[index] == "" or #log[index] % (8 * size) ~= 0 then return false end
  end
  return true
end

return logs
