-- The curves of tweens, by name. Each takes the fraction of the time that has passed, and gives that of the way.
local easing = { linear = function(t) return t end }

local OVERSHOOT = 1.70158 -- gives a tenth of the way

-- Parabolas, each half as wide and a quarter as high as the one after it.
local function bounce(t)
  local at, half_width, middle = (1 - t) * 2.75, 1, 0
  while at > middle + half_width and half_width > 1 / 8 do
    middle, half_width = middle + 1.5 * half_width, half_width / 2
  end
  return half_width ^ 2 - (at - middle) ^ 2
end

local SLOW_STARTS = {
  quad = function(t) return t * t end,
  cubic = function(t) return t * t * t end,
  sine = function(t) return 1 - math.cos(t * math.pi / 2) end,
  expo = function(t) return (1024 ^ t - 1) / 1023 end,
  back = function(t) return t * t * ((OVERSHOOT + 1) * t - OVERSHOOT) end,
  elastic = function(t) return (1024 ^ t - 1) / 1023 * math.cos((1 - t) * math.pi * 20 / 3) end,
  bounce = bounce,
}

for name, curve in next, SLOW_STARTS do
  easing["in_" .. name] = curve
  easing["out_" .. name] = function(t) return 1 - curve(1 - t) end
  easing["in_out_" .. name] = function(t) return t < 0.5 and curve(2 * t) / 2 or 1 - curve(2 - 2 * t) / 2 end
end

return easing
