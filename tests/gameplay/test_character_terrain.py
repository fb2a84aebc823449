"""Characters on seeded random terrain, of each kind of shape."""

import pytest

TERRAIN = """
    local WIDTH, HEIGHT, TILE = 24, 40, 32
    local RELIEF = 96 -- from the lowest ground to the highest; a jump clears 140

    local function norm(x, y) return math.sqrt(x * x + y * y) end
    local function between(low, high) return low + (high - low) * math.random() end

    -- Flats, slopes, notches, spikes, steps and cliffs, from left to right.
    local function skyline()
      local points, x, y = { { 0, 0 } }, 0, 0
      while x < 1500 do
        local dice, run, rise = math.random(), between(4, 90), between(0, RELIEF) - y
        if dice < 0.15 then rise = 0
        elseif dice < 0.3 and points[#points - 1] and points[#points - 1][1] < x then
          run, rise = 0, rise * (dice < 0.22 and 0.12 or 1)
        end
        x, y = x + run, y + rise
        points[#points + 1] = { x, y }
      end
      points[#points + 1] = { x + 50, y }
      return points, x + 50
    end

    local function solid(points) Physics_Polygon { points = points, body_type = "static" }:Spawn() end

    local build = {}

    function build.chain()
      local points, length = skyline()
      Physics_Chain { points = points }:Spawn()
      return length
    end

    function build.polygon()
      local points, length = skyline()
      table.move({ { length, -60 }, { 0, -60 } }, 1, 2, #points + 1, points)
      solid(points)
      return length
    end

    -- Columns of squares, some with a ramp on top that is gentle or too steep.
    function build.tiles()
      for column = 0, 47 do
        local left, rows = column * TILE, math.random(0, 2)
        for row = -1, rows - 1 do box(left + TILE / 2, (row + 0.5) * TILE, TILE, TILE, { body_type = "static" }) end
        local top, rise = rows * TILE, TILE * math.random(0, 3) / 2
        if rise > 0 then
          solid { { left, top }, { left + TILE, top }, { left + TILE * math.random(0, 1), top + rise } }
        end
      end
      return 48 * TILE
    end

    function terrain(shape, seed)
      math.randomseed(seed)
      local length = build[shape]()
      for _, x in ipairs { -50, length + 50 } do box(x, 200, 100, 800, { body_type = "static" }) end
      return length
    end

    function drop(x) return Physics_Character { pos = { x, 180 }, width = WIDTH, height = HEIGHT }:Spawn() end

    local function check(hero, holds, fault)
      if not holds then error(("it %s at %.2f, %.2f in tick %d"):format(fault, x_of(hero), y_of(hero), Sim.Tick())) end
    end

    -- Holds a direction until that has got it no further for a while. It must not go up and come down in one place.
    local function walk_until_stopped(hero, direction)
      local furthest, waited = -math.huge, 0
      local last_x, last_y = hero:GetPos() -- on the ground
      local reach, top = math.huge, last_y -- since then
      while waited < 60 or waited < 120 and not hero:IsGrounded() do
        if hero:IsGrounded() then
          local x, y = hero:GetPos()
          check(hero, reach > 8 or top < math.max(y, last_y) + 1, "hops")
          last_x, last_y, reach, top = x, y, 0, y
        end
        hero:Move(direction)
        Sim.Step()
        waited, reach, top = waited + 1, math.max(reach, math.abs(x_of(hero) - last_x)), math.max(top, y_of(hero))
        if x_of(hero) * direction > furthest + 0.5 then furthest, waited = x_of(hero) * direction, 0 end
      end
      return furthest * direction
    end

    function check_at_rest(heroes, direction)
      local xs, ys, travel = {}, {}, {}
      for _ = 1, 20 do
        for i, hero in ipairs(heroes) do xs[i], ys[i] = hero:Move(direction):GetPos() end
        Sim.Step()
        for i, hero in ipairs(heroes) do
          check(hero, hero:IsGrounded(), "cannot jump")
          travel[i] = (travel[i] or 0) + norm(x_of(hero) - xs[i], y_of(hero) - ys[i])
          check(hero, travel[i] < 0.5 and norm(hero:GetVelocity()) < 1, "shakes")
        end
      end
    end

    -- Walks as far as it can and then jumps, until it is at the far wall.
    function cross(hero, direction, wall)
      local before = -math.huge
      while true do
        local furthest = walk_until_stopped(hero, direction)
        check_at_rest({ hero }, direction)
        if math.abs(furthest - wall) < WIDTH then return end
        check(hero, x_of(hero) * direction > before + 1, "is stuck")
        before = x_of(hero) * direction
        hero:Jump()
        Sim.Step(20)
      end
    end
"""

pytestmark = [
    pytest.mark.parametrize("shape", ["chain", "polygon", "tiles"]),
    pytest.mark.parametrize("seed", [0, 1, 38]),  # the last has a ridge narrower than the gap between two rays
]


def test_it_gets_across_and_back_without_hopping_or_shaking(lua, shape, seed):
    lua(f"""{TERRAIN}
        local length = terrain("{shape}", {seed})
        local hero = drop(20)
        cross(hero, 1, length)
        cross(hero, -1, 0)
    """)


def test_it_comes_to_rest_and_can_jump_wherever_it_falls(lua, shape, seed):
    lua(f"""{TERRAIN}
        local heroes, length = {{}}, terrain("{shape}", {seed})
        Worlds[1]:SetSleeping(false):SetCollides("heroes", "heroes", false)
        for x = 20, length - 20, 17 do heroes[#heroes + 1] = drop(x):SetGroup("heroes") end
        Sim.Step(150)
        check_at_rest(heroes, 0)
    """)
