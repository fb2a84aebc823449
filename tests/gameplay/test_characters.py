import pytest

SCENERY = """
    -- A character 32 by 48 with its feet at x, y, which has had time to settle.
    function stand(x, y, props)
      props = props or {}
      props.pos, props.width, props.height = { x, y + 24 }, 32, 48
      local hero = CreateEntity(props.kind or Physics_Character, props):Spawn()
      Sim.Step(40)
      return hero
    end

    -- A static slab whose top runs between two points.
    function slope(x1, y1, x2, y2)
      local angle, length = math.atan(y2 - y1, x2 - x1), math.sqrt((x2 - x1) ^ 2 + (y2 - y1) ^ 2)
      local x, y = (x1 + x2) / 2 + 10 * math.sin(angle), (y1 + y2) / 2 - 10 * math.cos(angle)
      return box(x, y, length, 20, { angle = angle, body_type = "static" })
    end

    -- Gives in how many of the ticks it was in the air.
    function walk(hero, direction, ticks)
      local airborne = 0
      for _ = 1, ticks do
        hero:Move(direction)
        Sim.Step()
        if not hero:IsGrounded() then airborne = airborne + 1 end
      end
      return airborne
    end

    function peak(hero, direction)
      local top = y_of(hero)
      for _ = 1, 80 do
        walk(hero, direction, 1)
        top = math.max(top, y_of(hero))
      end
      return top
    end
"""


@pytest.fixture
def play(lua):
    return lambda code: lua(SCENERY + code)


def test_it_walks_at_its_speed_and_stops_when_not_told_to_move(play):
    play("""
        floor()
        local hero = stand(0, 0, { walk_speed = 180 })
        same(walk(hero, 1, 30), 0)
        close(hero:GetVelocity(), 180, 1e-6)
        walk(hero, -0.5, 30)
        close(hero:GetVelocity(), -90, 1e-6)
        Sim.Step(10)
        close(hero:GetVelocity(), 0, 1e-6)
        Sim.Step(200)
        assert(hero:IsSleeping() and hero:IsGrounded())
        walk(hero, 5, 30)
        close(hero:GetVelocity(), 180, 1e-6)
    """)


@pytest.mark.parametrize("direction", [0, 1])
def test_a_jump_rises_as_high_as_its_speed_allows_and_only_from_the_ground(play, direction):
    play(f"""
        local ground = floor()
        local hero = stand(0, 0, {{ jump_speed = 420 }})
        same(hero:GetGround(), ground)
        assert(hero:Jump() == true and hero:Jump() == false and not hero:IsGrounded())
        close(peak(hero, {direction}) - 24, 420 ^ 2 / (2 * 980) + 420 / 120, 1)
        assert(hero:IsGrounded())
    """)


@pytest.mark.parametrize("degrees", [10, 30, 45])
def test_it_crosses_a_hill_both_ways_without_leaving_the_ground(play, degrees):
    play(f"""
        local height = 200 * math.tan(math.rad({degrees}))
        floor()
        slope(100, 0, 300, height) slope(300, height, 400, height) slope(400, height, 600, 0)
        local hero = stand(0, 0)
        same(walk(hero, 1, 230), 0)
        assert(x_of(hero) > 700, x_of(hero))
        same(walk(hero, -1, 240), 0)
        assert(x_of(hero) < 50, x_of(hero))
    """)


def test_a_sharp_peak_does_not_launch_it(play):
    play("""
        floor()
        slope(100, 0, 300, 160) slope(300, 160, 500, 0)
        same(walk(stand(0, 0, { walk_speed = 400 }), 1, 120), 0)
    """)


@pytest.mark.parametrize("degrees", [-45, 20, 45])
def test_it_stands_still_on_a_slope(play, degrees):
    play(f"""
        local rise = 300 * math.tan(math.rad({degrees}))
        slope(-300, -rise, 300, rise)
        local hero = stand(0, 20)
        Sim.Step(30)
        local x = x_of(hero)
        Sim.Step(600)
        close(x_of(hero), x, 0.05)
        assert(hero:Jump())
    """)


def test_it_cannot_climb_a_slope_that_is_too_steep(play):
    play("""
        floor()
        slope(100, 0, 300, 200 * math.tan(math.rad(58)))
        local hero = stand(0, 0)
        walk(hero, 1, 200)
        assert(y_of(hero) < 45, y_of(hero))
    """)


@pytest.mark.parametrize("left", ["-50, 87", "0, 100", "20, 100"], ids=["slope", "wall", "overhang"])
def test_it_can_jump_out_of_a_notch_whose_sides_are_too_steep_to_stand_on(play, left):
    play(f"""
        CreateEntity(Physics_Chain, {{ points = {{ {{ {left} }}, {{ 0, 0 }}, {{ 150, 200 }} }} }}):Spawn()
        local hero = stand(60, 100)
        Sim.Step(60)
        same(walk(hero, 1, 20) + walk(hero, -1, 20), 0)
        assert(hero:Jump())
    """)


@pytest.mark.parametrize(("degrees", "cliff"), [(45, 90), (20, 90), (30, 60), (0, 55)])
def test_it_does_not_hop_where_a_slope_meets_a_cliff(play, degrees, cliff):
    play(f"""
        local height, cliff = 200 * math.tan(math.rad({degrees})), math.rad({cliff})
        slope(-200, -height, 0, 0) slope(0, 0, 200 * math.cos(cliff), 200 * math.sin(cliff))
        local hero = stand(-150, 10 - height / 2)
        for _ = 1, 90 do
          same(walk(hero, 1, 1), 0)
          assert(y_of(hero) < 24 + 1, y_of(hero))
        end
        close(x_of(hero), -16, 1)
    """)


def test_it_does_not_stick_to_a_wall_or_sink_into_it(play):
    play("""
        floor()
        box(150, 500, 100, 1000, { body_type = "static", friction = 5 })
        local hero = stand(0, 0)
        walk(hero, 1, 90)
        close(x_of(hero), 84, 0.6)
        hero:Jump()
        close(peak(hero, 1) - 24, 520 ^ 2 / (2 * 980) + 520 / 120, 1)
        close(y_of(hero), 24, 0.6)
    """)


@pytest.mark.parametrize(("height", "climbs"), [(2, True), (8, True), (12, False)])
def test_it_walks_up_low_steps(play, height, climbs):
    assert climbs == play(f"""
        floor()
        box(400, {height} / 2, 600, {height}, {{ body_type = "static" }})
        local hero = stand(0, 0)
        walk(hero, 1, 90)
        return x_of(hero) > 200
    """)


def test_it_does_not_step_up_under_a_low_ceiling(play):
    play("""
        floor()
        box(400, 4, 600, 8, { body_type = "static" })
        box(400, 62, 600, 20, { body_type = "static" })
        local hero = stand(0, 0)
        walk(hero, 1, 90)
        close(x_of(hero), 84, 1)
    """)


def test_it_falls_off_a_ledge_and_lands_without_sinking(play):
    play("""
        floor()
        box(0, 200, 100, 400, { body_type = "static" })
        local hero = stand(0, 400)
        walk(hero, 1, 25)
        assert(not hero:IsGrounded())
        repeat Sim.Step() until hero:IsGrounded()
        close(y_of(hero), 24, 0.6)
    """)


@pytest.mark.parametrize("velocity", ["120, 0", "0, 200", "-150, -150"])
def test_it_rides_a_platform_that_turns_back(play, velocity):
    play(f"""
        local lift = box(0, -10, 100, 20, {{ body_type = "kinematic" }})
        local hero = stand(0, 0)
        local vx, vy = {velocity}
        for _, sign in ipairs {{ 1, -1, 1, 0 }} do
          lift:SetVelocity(vx * sign, vy * sign)
          same(walk(hero, 0, 40), 0)
          close(x_of(hero), x_of(lift), 0.1)
          close(y_of(hero), y_of(lift) + 34, 0.6)
        end
    """)


def test_a_jump_on_a_moving_platform_lands_where_it_began(play):
    play("""
        local lift = box(0, -10, 100, 20, { body_type = "kinematic" })
        local hero = stand(0, 0)
        lift:SetVelocity(200, 0) Sim.Step(5)
        hero:Jump() walk(hero, 0, 80)
        close(x_of(hero), x_of(lift), 0.1)
    """)


@pytest.mark.parametrize("degrees", [0, 30])
def test_a_conveyor_carries_it_and_it_walks_relative_to_that(play, degrees):
    play(f"""
        local angle = math.rad({degrees})
        local belt = slope(-2000, -2000 * math.tan(angle), 2000, 2000 * math.tan(angle))
        local hero = stand(0, 10)
        Sim.Step(120) -- on the flat, it falls asleep
        for _, case in ipairs {{ {{ 100, 0 }}, {{ 100, 1 }}, {{ 100, -1 }}, {{ -60, 0 }}, {{ 0, 0 }} }} do
          belt:SetSurfaceSpeed(case[1])
          same(walk(hero, case[2], 30), 0)
          close(hero:GetVelocity(), (case[1] + 240 * case[2]) * math.cos(angle), 1e-6)
        end
    """)


def test_a_jump_keeps_the_speed_of_a_conveyor(play):
    play("""
        floor():SetSurfaceSpeed(100)
        local hero = stand(0, 0)
        local x = x_of(hero)
        hero:Jump() walk(hero, 0, 120)
        close(x_of(hero) - x, 200, 0.1)
    """)


@pytest.mark.parametrize(("belt", "move"), [(150, 0), (-100, 1)])
def test_on_a_conveyor_it_stays_still_against_a_steep_slope(play, belt, move):
    play(f"""
        floor():SetSurfaceSpeed({belt})
        slope(100, 0, 200, 150)
        local hero = stand(0, 0)
        same(walk(hero, {move}, 120), 0)
        for _ = 1, 30 do
          same(walk(hero, {move}, 1), 0)
          close(x_of(hero), 84, 1)
          close(hero:GetVelocity(), 0, 1e-6)
        end
    """)


def test_in_metres_it_goes_where_it_does_in_pixels(play):
    play("""
        local function path(metre)
          local k, world, points = metre / 100, CreateWorld(), {}
          world:SetMetre(metre):SetGravity(0, -980 * k)
          local course = { -50, 0, 100, 0, 100, 6, 200, 6, 300, 86, 400, 6, 500, 86, 500, 150, 600, 150, 650, 60,
            700, 150 }
          for i, value in ipairs(course) do course[i] = value * k end
          Physics_Chain { world = world, points = course }:Spawn()
          local hero = Physics_Character {
            world = world, y = 90 * k, width = 32 * k, height = 48 * k, mass = 1, step_height = 8 * k,
            walk_speed = 240 * k, jump_speed = 520 * k, walk_acceleration = 3000 * k, air_acceleration = 1500 * k,
          }:Spawn()
          for tick = 1, 400 do
            if tick == 220 then assert(hero:Jump()) end
            walk(hero, 1, 1)
            points[tick] = { x_of(hero) / k, y_of(hero) / k }
          end
          return points
        end
        local pixels, metres = path(100), path(1)
        assert(pixels[400][1] > 600)
        for tick, point in ipairs(pixels) do
          close(metres[tick][1], point[1], 0.1)
          close(metres[tick][2], point[2], 0.1)
        end
    """)


def test_it_still_walks_after_a_rebuild_or_when_a_reload_adds_it(game):
    game.scene('CreateEntity(Physics_Rectangle, { y = -16, width = 9000, body_type = "static" }):Spawn()\n')
    box = game.open()
    game.edit("scripts/main.lua", "\n", '\nCreateEntity(PlayerClient, { name = "hero", y = 24 }):Spawn()')
    assert box.reload().ok
    box.eval(SCENERY)
    for change in ("", "hero:Rebuild()"):
        box.eval(f"""
            local hero = Entities.Named("hero")
            {change} hero:SetVelocity(50, 0) Sim.Step(20)
            close(hero:GetVelocity(), 0, 1e-6)
            walk(hero, 1, 20)
            close(hero:GetVelocity(), 240, 1e-6)
            assert(hero:GetInventory() and not hero:GetComponent(4))
        """)
    assert box.errors == []


def test_it_rides_a_platform_that_is_moved_by_setting_its_position(play):
    play("""
        local lift = box(0, -10, 100, 20, { body_type = "kinematic" })
        local hero = stand(0, 0)
        function lift:Think() self:SetPos(x_of(self) + 2, y_of(self) - 1) end
        same(walk(hero, 0, 100), 0)
        close(x_of(hero), 200, 0.1)
    """)


def test_it_jumps_up_through_a_one_way_platform_and_lands_on_it(play):
    play("""
        floor()
        local shelf = box(0, 95, 200, 10, { body_type = "static", one_way = true })
        local hero = stand(0, 0)
        hero:Jump()
        assert(walk(hero, 0, 30) == 30)
        Sim.Step(60)
        same(hero:GetGround(), shelf)
        close(y_of(hero), 124, 0.6)
    """)


@pytest.mark.parametrize("lift", ["hero:SetVelocity(0, 300)", "hero:ApplyImpulse(0, 300 * hero.mass)"])
def test_a_script_can_launch_it(play, lift):
    play(f"""
        floor()
        local hero = stand(0, 0)
        {lift}
        close(peak(hero, 0) - 24, 300 ^ 2 / (2 * 980) + 300 / 120, 1)
    """)


def test_a_gentle_jetpack_lifts_it(play):
    play("""
        floor()
        local hero = stand(0, 0)
        function hero:Think() self:ApplyForce(0, 1020 * self.mass) end
        Sim.Step(120)
        close(y_of(hero) - 24, 40 * 2 ^ 2 / 2, 3)
    """)


def test_it_pushes_a_crate(play):
    play("""
        floor()
        local crate = box(100, 16, 32, 32)
        local hero = stand(0, 0)
        walk(hero, 1, 120)
        assert(x_of(crate) > 300)
        close(x_of(crate) - x_of(hero), 32, 1)
    """)


@pytest.mark.parametrize("change", ["ground:Remove()", "hero:SetPos(0, 300)", "hero:SetWorld(CreateWorld())"])
def test_it_is_in_the_air_as_soon_as_it_is_parted_from_the_ground(play, change):
    play(f"local ground = floor() local hero = stand(0, 0) {change} assert(not hero:Jump()) Sim.Step(5)")


def test_a_subclass_need_not_call_super(play):
    play("""
        local Hero = class("Hero", Physics_Character)
        function Hero:initialize() self.walk_speed = 100 end
        function Hero:Think() self:Move(1) end
        floor()
        local hero = stand(0, 0, { kind = Hero })
        close(hero:GetVelocity(), 100, 1e-6)
    """)


def test_bad_values_are_refused(play):
    play("""
        local hero = stand(0, 0)
        raises(function() hero:Move("left") end, "Physics_Character:Move", '"left"')
        raises(function() hero:Move(0 / 0) end, "NaN")
        raises(function() hero.walk_speed = -1 end, "SetWalkSpeed")
        raises(function() hero:SetMaxSlope(45) end, "radians")
        hero.shape:Remove()
        walk(hero, 1, 5)
        hero:Remove()
        assert(hero:Jump() == false and not hero:IsGrounded())
    """)


def test_it_keeps_to_rolling_terrain(play):
    play("""
        local points = {}
        for x = -100, 2000, 25 do points[#points + 1] = { x, 60 * math.sin(x / 90) } end
        CreateEntity(Physics_Chain, { points = points }):Spawn()
        local hero = stand(0, 20)
        same(walk(hero, 1, 400), 0)
        assert(x_of(hero) > 1300, x_of(hero))
    """)


def test_the_seams_of_a_tiled_wall_are_no_footholds(play):
    play("""
        floor()
        for row = 0, 40 do box(60, 8 + 16 * row, 16, 16, { body_type = "static" }) end
        local hero = stand(0, 0)
        for _ = 1, 400 do
          hero:Move(1):Jump()
          Sim.Step()
          assert(y_of(hero) < 24 + 520 ^ 2 / (2 * 980) + 6 and (not hero:IsGrounded() or y_of(hero) < 25))
        end
    """)


@pytest.mark.parametrize("seed", range(4))
def test_nothing_that_is_done_to_it_or_its_ground_breaks_a_tick(play, seed):
    play(f"""
        math.randomseed({seed})
        CreateWorld()
        local function pick(list) return list[math.random(#list)] end
        local function amount() return pick {{ 0, 1e-9, 0.5, 3, 200, 1e6 }} end
        local changes = {{
          "Remove", "Rebuild", "SetMass", "SetWidth", "SetAngle", "SetGravityScale", "SetMargin", "SetWalkSpeed",
          "SetJumpSpeed", "SetMaxSlope", "SetStepHeight", "SetWalkAcceleration", "SetAngularVelocity",
          function(e) e:SetBodyType(pick {{ "static", "kinematic", "dynamic" }}) end,
          function(e) e:SetWorld(2) end, function(e) e:SetSensor(true) end, function(e) e.shape:Remove() end,
          function(e) e:SetComponent(2, nil):SetComponent(1, nil) end,
        }}
        for _ = 1, 25 do
          local ground = CreateEntity(Entity, {{ y = -10 }}):Spawn()
          ground:AddComponent(RigidBody2DComponent {{ body_type = "kinematic" }})
          ground:AddComponent(BoxCollider2DComponent {{ half_extents = {{ 300, 10 }} }})
          local hero = Physics_Character {{ y = 15.9 }}:Spawn()
          for _ = 1, 8 do
            if hero:IsValid() then hero:Move(math.random(-1, 1)) end
            Sim.Step()
            local change, e = pick(changes), pick {{ hero, ground }}
            pcall(e[change] or change, e, amount())
            assert(x_of(hero) == x_of(hero))
          end
          hero:Remove() ground:Remove()
        end
    """)
