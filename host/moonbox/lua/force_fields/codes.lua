-- A Lua value as the host's arrays hold it: a kind and a number. force_fields/values.py has the same.
local codes = {}

local Code = require("core.layouts").Code
local NUMBER, TEXT, OTHER, TRUE, FALSE, NIL = Code.NUMBER, Code.TEXT, Code.OTHER, Code.TRUE, Code.FALSE, Code.NIL
codes.TRUE, codes.LACKS, codes.UNSURE = TRUE, Code.LACKS, Code.UNSURE

local EXACT = 2 ^ 53 -- from here up, a float cannot stand for an integer

--- `texts` has a number for each string that the expressions spell out.
function codes.of(value, texts)
  if type(value) == "number" then
    local is_inexact = (value >= EXACT or value <= -EXACT) and 1 / value ~= 0
    return is_inexact and codes.UNSURE or NUMBER, value
  end
  if value == nil then return NIL, 0 end
  if type(value) == "boolean" then return value and TRUE or FALSE, 0 end
  return texts[value] and TEXT or OTHER, texts[value] or 0
end

return codes
