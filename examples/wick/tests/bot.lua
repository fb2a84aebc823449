--- A player for the tests. It looks at the world, and acts only through `Input`.
local bot = {}

local JUMP_REACH = 58 -- a little less than a running jump covers

function bot.tap(key)
  Input.Press(key)
  Sim.Step(1)
  Input.Release(key)
  Sim.Step(1)
end

local function hold(key, is_down)
  if is_down then Input.Press(key) else Input.Release(key) end
end

local function has_ground(x, y, group) return Worlds[1]:Raycast(x, y + 40, x, 16, { groups = group }) ~= nil end

--- How far ahead the nearest of a class is, among those at about Wick's height.
local function distance(class, x, y)
  local nearest = math.huge
  for _, entity in ipairs(Entities.OfType(class)) do
    local ex, ey = entity:GetPos()
    if ex > x and math.abs(ey - y) < 24 then nearest = math.min(nearest, ex - x) end
  end
  return nearest
end

--- Runs to the right, jumps what is in the way, and waits for a raft where there is nothing to land on.
local function steer(wick)
  local x, y = wick:GetPos()
  if not wick:IsGrounded() then
    if select(2, wick:GetVelocity()) < 0 then Input.Release("space") end
    return
  end
  local at_edge = not has_ground(x + 6, y)
  local must_wait = at_edge and not has_ground(x + JUMP_REACH, y, "level")
  local is_blocked = Worlds[1]:Raycast(x, y, x + 14, y) or distance(Thorns, x, y) < 28 or distance(Enemy, x, y) < 30
  hold("right", not must_wait)
  hold("space", (at_edge or is_blocked) and not must_wait and not Input.IsDown("space"))
end

--- Plays until the level of this title gives way to another scene.
function bot.finish(title)
  local hud, wick = Entities.Named("hud"), Entities.Named("wick")
  assert(hud.title == title)
  for _ = 1, 60 * 90 do
    steer(wick)
    Sim.Step(1)
    if not wick:IsValid() then return end
  end
  error(("Wick is stuck in %s, at %.0f, %.0f"):format(title, wick:GetPos()))
end

return bot
