"""Pulleys, belts, fluids, thick rays, and worlds in metres."""

import pytest

from moonbox import ScriptError

POOL = """
    pool = box(0, -500, 4000, 1000, { body_type = "static", sensor = true })
    water = pool:AddComponent(FluidComponent { density = 2 })
"""
ATWOOD = """
    light, heavy = box(-50, 0, 20, 20, { mass = 1 }), box(50, 0, 20, 20, { mass = 3 })
    rope = heavy:AddComponent(PulleyJoint { other = light, wheel = { 50, 900 }, other_wheel = { -50, 900 } })
"""


@pytest.mark.parametrize("ratio", [1, 2, 0.25])
def test_a_pulley_accelerates_and_pulls_as_atwoods_machine(lua, ratio):
    lua(f"""{ATWOOD}
        local ratio = {ratio}
        rope:SetRatio(ratio)
        local tension = 980 * (1 + ratio) / (1 / 3 + ratio ^ 2)
        Sim.Step(30)
        close(select(2, heavy:GetVelocity()), (tension / 3 - 980) / 2, 0.5)
        close(y_of(heavy), -ratio * y_of(light), 0.05)
        close(rope:GetForce(), tension, 1)
    """)


@pytest.mark.parametrize("mass", [2, 30, 1000])
def test_a_body_that_is_hauled_up_to_its_wheel_comes_to_rest_there(lua, mass):
    lua(f"""{ATWOOD}
        heavy:SetMass({mass})
        light:SetVelocity(30, 0)
        Sim.Step(600)
        for _ = 1, 60 do
          Sim.Step()
          close(x_of(light), -50, 0.1)
          close(y_of(light), 900, 0.1)
          close(y_of(heavy), -900, 1)
        end
        close(rope:GetForce(), 980 * {mass}, 1)
        assert(heavy:IsSleeping())
        heavy:SetMass(0.5)
        Sim.Step(60)
        close(y_of(light), 900 - 980 / 6, 5)
    """)


def test_a_pulleys_rope_goes_slack(lua):
    lua(f"""{ATWOOD}
        heavy:SetVelocity(0, 600)
        Sim.Step(10)
        close(select(2, light:GetVelocity()), -980 / 6, 0.01)
        same(rope:GetForce(), 0)
    """)


@pytest.mark.parametrize("speed", [120, -120, 2])
def test_a_belt_carries_a_crate_that_slept_on_it(lua, speed):
    lua(f"""
        local belt, crate = box(0, -10, 4000, 20, {{ body_type = "static" }}), box(0, 16, 32, 32)
        Sim.Step(120)
        assert(crate:IsSleeping())
        belt:SetSurfaceSpeed({speed})
        Sim.Step(6)
        close(crate:GetVelocity(), math.max(math.min({speed}, 49), -49), 0.5) -- friction gives it 0.5 g
        Sim.Step(180)
        close(crate:GetVelocity(), {speed}, 0.01)
    """)


def test_a_belts_surface_runs_clockwise_also_when_it_is_joined_or_free(lua):
    lua("""
        floor()
        local tank, trailer = box(0, 16, 64, 32):SetSurfaceSpeed(50), ball(-80, 16, 16)
        trailer:AddComponent(DistanceJoint { other = tank })
        Sim.Step(120)
        close(tank:GetVelocity(), 50, 0.5)
    """)


@pytest.mark.parametrize("density", [0.02, 0.5, 1, 1.8])
def test_a_raft_settles_as_deep_as_archimedes_says(lua, density):
    lua(f"""{POOL}
        local raft = box(0, 60, 120, 20, {{ density = {density}, angle = 0.3 }})
        Sim.Step(600)
        close(y_of(raft), 10 - 20 * {density} / 2, 0.2)
        close(math.sin(raft:GetAngle()), 0, 0.01)
        assert(raft:IsSleeping())
    """)


@pytest.mark.parametrize("lashing", ["", "cargo:AddComponent(WeldJoint { other = hull })"])
@pytest.mark.parametrize("mass", [0.1, 1, 5])
def test_a_light_hull_bears_its_cargo(lua, mass, lashing):
    lua(f"""{POOL}
        local hull, cargo = box(0, 32, 320, 64, {{ mass = {mass} }}), box(0, 80, 32, 32, {{ mass = 15 }})
        {lashing}
        Sim.Step(1200)
        close(y_of(hull), 32 - 64 * (15 + {mass}) / 40, 0.5)
        close(hull:GetAngle(), 0, 0.01)
    """)


@pytest.mark.parametrize("density", [0.001, 0.02, 1])
def test_a_moored_float_pulls_with_the_weight_that_it_displaces_less_its_own(lua, density):
    lua(f"""{POOL}
        local float = ball(0, -100, 16, {{ density = {density} }})
        local rope = float:AddComponent(RopeJoint {{ other_anchor = {{ 0, -200 }} }})
        Sim.Step(300)
        close(rope:GetForce(), 980 * math.pi / 4 * (2 - {density}), 5)
    """)


def test_balls_and_capsules_float_half_under_and_an_upright_plank_falls_over(lua):
    lua(f"""{POOL}
        local buoy, log = ball(-300, 30, 20), Body {{ pos = {{ 0, 30 }} }}
        local plank = box(300, 0, 10, 100, {{ angle = 0.05 }})
        log:AddSegment {{ from = {{ -40, 0 }}, to = {{ 40, 0 }}, radius = 8 }}
        log:Spawn()
        Sim.Step(900)
        close(y_of(buoy), 0, 0.3)
        close(y_of(log), 0, 0.3)
        close(math.cos(plank:GetAngle()), 0, 0.01)
    """)


def test_a_stone_sinks_at_its_terminal_speed_and_drifts_with_the_flow(lua):
    lua(f"""{POOL}
        water:SetFlow(40, 0):SetDrag(8)
        local stone = box(0, -30, 20, 20, {{ density = 4 }})
        Sim.Step(180)
        local vx, vy = stone:GetVelocity()
        close(vx, 40, 0.01)
        close(vy, 980 * (2 - 4) / (2 * 8), 0.01)
    """)


@pytest.mark.parametrize("change", ["water:SetDensity(0.5)", "pool:RemoveComponent(water)", "pool:SetPos(0, -700)"])
def test_what_sleeps_afloat_wakes_when_the_water_changes(lua, change):
    lua(f"""{POOL}
        local raft = box(0, 0, 120, 20)
        Sim.Step(120)
        assert(raft:IsSleeping())
        {change}
        Sim.Step(30)
        assert(y_of(raft) < -20)
    """)


def test_a_machine_goes_on_alike_after_a_save(game):
    lua = game.open().eval
    lua(f"""{POOL}{ATWOOD}
        water:SetFlow(10, 0)
        Worlds[1]:SetMetre(50)
        Sim.Step(20)
        Sim.Save("machine.json")
    """)
    unbroken = lua("Sim.Step(60) return { x_of(heavy), y_of(heavy), y_of(light) }")
    lua("Sim.Load('machine.json')")
    assert lua("Sim.Step(60) return { x_of(heavy), y_of(heavy), y_of(light) }") == pytest.approx(unbroken, abs=0.05)


def test_a_thick_ray_hits_what_it_passes_near_and_all_hits_come_in_order(lua):
    lua("""
        local far, near = box(500, 25, 20, 20, { body_type = "static" }), ball(200, -20, 10, { body_type = "static" })
        for i = 1, 50 do ball(i * 20, 300, 5, { body_type = "static" }) end
        same(#Worlds[1]:RaycastAll(0, 0, 1000, 0), 0)
        local hits = Worlds[1]:RaycastAll(0, 0, 1000, 0, { radius = 17 })
        same(#hits, 2)
        assert(hits[1].entity == near and hits[2].entity == far)
        close(hits[1].fraction * 1000, 200 - math.sqrt(27 ^ 2 - 20 ^ 2), 0.01)
        for key, value in pairs { x = 490, y = 15, ny = -15 / 17 } do close(hits[2][key], value, 0.01) end
        assert(Worlds[1]:Raycast(0, 0, 1000, 0, { radius = 17, ignore = near }) == far)
        same(#Worlds[1]:RaycastAll(0, 300, 2000, 300), 50)
        same(Worlds[1]:Raycast(200, 0, 100, 0, { radius = 17 }), nil)
        assert(Worlds[1]:Raycast(200, 0, 200, -50, { radius = 17 }) == near)
    """)


SCENE = """
    function play(world, k)
      world:SetGravity(0, -980 * k)
      local function put(x, y, width, height, more)
        more = more or {}
        more.world = world
        return box(x * k, y * k, width * k, height * k, more)
      end
      put(0, -10, 2000, 20, { body_type = "static" }):SetSurfaceSpeed(30 * k)
      put(-600, 100, 300, 200, { body_type = "static", sensor = true }):AddComponent(FluidComponent {})
      local bodies = { put(-600, 250, 60, 10, { angle = 0.2 }), put(600, 300, 1, 1), put(300, 500, 80, 4) }
      bodies[3]:AddComponent(PivotJoint { anchor = { 260 * k, 500 * k }, limits = { -2, 0 } })
      for i = 1, 4 do bodies[#bodies + 1] = put(0, 30 * i, 20, 20) end
      return bodies
    end
"""


def test_a_scene_in_other_units_behaves_as_in_pixels(lua):
    lua(f"""{SCENE}
        local k = 1 / 128
        local pixels, others = play(Worlds[1], 1), play(CreateWorld {{ metre = 100 * k }}, k)
        Sim.Step(300)
        for i, body in ipairs(pixels) do
          close(x_of(others[i]) / k, x_of(body), 0.01)
          close(y_of(others[i]) / k, y_of(body), 0.01)
          close(others[i]:GetAngle(), body:GetAngle(), 0.001)
          same(others[i]:IsSleeping(), body:IsSleeping())
        end
    """)


@pytest.mark.parametrize(("more", "warnings"), [("", 1), ("Worlds[1]:SetMetre(1)", 0), ("box(0, 90, 32, 32)", 0)])
def test_a_world_of_tiny_bodies_gets_one_warning(game, more, warnings):
    game.scene(f"""
        local function box(x, y, w, h) Physics_Rectangle {{ pos = {{ x, y }}, width = w, height = h }}:Spawn() end
        for i = 1, 3 do box(i, 0, 0.5, 0.5) end
        Timers.Every(0.1, function() box(0, 5, 0.5, 0.5) end)
        {more}
    """)
    assert game.run("run", "--headless", "--ticks", 30).stderr.count("SetMetre(1)") == warnings


@pytest.mark.parametrize(
    ("code", "fix"),
    [
        ("rope:SetRatio(0)", "from 0.001 to 1000"),
        ("rope:SetRatio(-1)", "from 0.001 to 1000"),
        ("light:AddComponent(PulleyJoint { other = heavy })", "other_wheel = "),
        ("light:AddComponent(FluidComponent {})", r"SetSensor\(true\)"),
        ("Physics_Chain { points = { 0, 0, 9, 9 }, sensor = true }:AddComponent(FluidComponent {})", "Physics_Polygon"),
        ("pool:SetSensor(false)", "Remove its FluidComponent"),
        ("water:SetDensity(0)", "positive"),
        ("Worlds[1]:SetMetre(0)", "from 0.001"),
        ("light:SetSurfaceSpeed(0 / 0)", "number"),
        ("Worlds[1]:RaycastAll(0, 0, 1, 1, { radius = -1 })", "RaycastAll's radius"),
    ],
)
def test_bad_input_says_what_to_do_and_changes_nothing(game, code, fix):
    lua = game.open().eval
    everything = """return { rope:GetRatio(), rope:GetLength(), light:GetComponent(Component) or 0, pool:IsSensor(),
        water:GetDensity(), Worlds[1]:GetMetre(), light:GetSurfaceSpeed() }"""
    lua(POOL + ATWOOD)
    with pytest.raises(ScriptError, match=fix):
        lua(code)
    assert lua(everything) == [1, 1800, 0, True, 2, 100, 0]


def test_surface_speed_stays_a_scripts_own_name(lua):
    assert lua("""
        local boat = Physics_Rectangle { surface_speed = "fast" }:Spawn()
        local Hull = class("Hull", RigidBody2DComponent) Hull.defaults = { surface_speed = 3 }
        local raft = Entity():Spawn()
        local hull = raft:AddComponent(Hull {})
        Query():Set { surface_speed = 7 }
        return boat.surface_speed, boat:GetSurfaceSpeed(), raft.surface_speed, raft:GetSurfaceSpeed(),
          hull.surface_speed, hull:SetSurfaceSpeed(5):GetSurfaceSpeed()
    """) == (7, 0, 7, 0, 3, 5)
