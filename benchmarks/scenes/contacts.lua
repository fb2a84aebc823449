--- 2,000 elastic balls count their hits. Its twin is ../love/contacts.lua.
local COLUMNS, ROWS, SPACING, SPEED = 50, 40, 30, 200
local GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5)) -- scatters directions alike in every Lua, as math.random would not

Ball = class("Ball", Physics_Circle)

Ball.defaults = { radius = 6, restitution = 1, friction = 0, hits = 0 }

function Ball:OnCollisionBegin() self.hits = self.hits + 1 end

Worlds[1]:SetGravity(0, 0):SetSleeping(false)
require "lib.room" (COLUMNS * SPACING, ROWS * SPACING, 0)

for i = 0, COLUMNS * ROWS - 1 do
  local pos = { (i % COLUMNS + 0.5) * SPACING, (i // COLUMNS + 0.5) * SPACING }
  local angle = i * i * GOLDEN_ANGLE
  CreateEntity(Ball, { pos = pos, velocity = { SPEED * math.cos(angle), SPEED * math.sin(angle) } }):Spawn()
end

function Result() return Query(Ball):Avg("hits") end
