"""Joints stay shut and keep their energy, with every setting at its default."""

import pytest

ENERGY = """
    function energy(bodies)
      local sum = 0
      for _, body in ipairs(bodies) do
        local vx, vy = body:GetVelocity()
        sum = sum + body:GetMass() * ((vx ^ 2 + vy ^ 2) / 2 + 980 * y_of(body))
          + body:GetRotInertia() * body:GetAngularVelocity() ^ 2 / 2
      end
      return sum
    end
    function mean_energy(bodies, ticks)
      local sum = 0
      for _ = 1, ticks do Sim.Step() sum = sum + energy(bodies) end
      return sum / ticks
    end
"""


@pytest.mark.parametrize(
    ("count", "height", "joint"),
    [
        (4, 32, "WeldJoint { other = last }"),
        (8, 4, "WeldJoint { other = last }"),
        (8, 4, "PivotJoint { other = last, anchor = { 32 * i - 16, 0 }, limits = { 0, 0 } }"),
    ],
)
def test_a_rigid_arm_stays_straight_and_still(lua, count, height, joint):
    lua(f"""
        local last
        for i = 1, {count} do
          local link = box(32 * i, 0, 32, {height})
          link:AddComponent({joint})
          last = link
        end
        for _ = 1, 300 do
          Sim.Step()
          close(y_of(last), 0, 0.5)
        end
    """)


@pytest.mark.parametrize("brake", ["", "max_force = 1e9"])
def test_a_winch_lifts_its_load_and_does_not_turn_a_braked_arm(lua, brake):
    lua(f"""
        local arm, load = box(200, 0, 400, 16), box(400, -200, 32, 32, {{ mass = 200 }})
        arm:AddComponent(PivotJoint {{ anchor = {{ 0, 0 }}, rate = 0, {brake} }})
        local rope = load:AddComponent(RopeJoint {{ other = arm, other_anchor = {{ 400, 0 }} }})
        for length = 199, 100, -1 do
          rope:SetLength(length)
          Sim.Step()
        end
        close(y_of(load), -100, 0.5)
        close(arm:GetAngle(), 0, 0.001)
    """)


def test_a_swung_chain_stays_shut(lua):
    lua("""
        local links, joints = {}, {}
        for i = 1, 30 do
          links[i] = box(20 * i - 10, 0, 20, 5)
          joints[i] = links[i]:AddComponent(PivotJoint { other = links[i - 1], anchor = { 20 * i - 20, 0 } })
        end
        for _ = 1, 600 do
          Sim.Step()
          for _, joint in ipairs(joints) do
            local gap_x, gap_y = joint.anchor[1] - joint.other_anchor[1], joint.anchor[2] - joint.other_anchor[2]
            close(math.sqrt(gap_x ^ 2 + gap_y ^ 2), 0, 1)
          end
        end
    """)


@pytest.mark.parametrize(
    "joint",
    [
        "DistanceJoint { other_anchor = { 0, 0 } }",
        "RopeJoint { other_anchor = { 0, 0 } }",
        "PivotJoint { anchor = { 0, 0 } }",
        "PulleyJoint { wheel = { 0, 0 }, other_wheel = { 500, 0 } }",
    ],
)
def test_a_pendulum_keeps_its_energy_for_a_minute(lua, joint):
    lua(f"""{ENERGY}
        local bob = ball(86.6, -50, 5, {{ mass = 1 }})
        bob:AddComponent({joint})
        Sim.Step(3480)
        close((mean_energy({{ bob }}, 120) + 980 * 100) / (980 * 50), 1, 0.01)
    """)


def test_a_pendulums_tension_is_the_textbooks_in_every_tick(lua):
    lua("""
        local bob = ball(100, 0, 5, { mass = 1 })
        local rod = bob:AddComponent(DistanceJoint { other_anchor = { 0, 0 } })
        for _ = 1, 1200 do
          Sim.Step()
          close(rod:GetForce(), 3 * 980 * -y_of(bob) / 100, 50) -- 3 m g cos θ, when let go level
        end
    """)


def test_a_restore_takes_no_energy_from_a_swing(game):
    game.scene(
        "bob = Physics_Circle { pos = { 100, 0 }, radius = 5 }:Spawn()\n"
        "bob:AddComponent(DistanceJoint { other_anchor = { 0, 0 } })"
    )
    unbroken, restored = game.open(), game.open()
    for _ in range(20):
        unbroken.step(30)
        restored.step(30)
        restored.restore(restored.snapshot())
    assert restored.eval("bob:GetPos()") == pytest.approx(unbroken.eval("bob:GetPos()"), abs=2)


def test_what_moves_slowly_and_touches_nothing_stays_awake(lua):
    lua("""
        local heavy, light = ball(-20, -300, 5, { mass = 1.005 }), ball(20, -300, 5, { mass = 1 })
        heavy:AddComponent(PulleyJoint { other = light, wheel = { -20, 0 }, other_wheel = { 20, 0 } })
        local swinging, hanging = ball(201, -50, 2), ball(400, -50, 2)
        swinging:AddComponent(DistanceJoint { other_anchor = { 200, 0 } })
        hanging:AddComponent(DistanceJoint { other_anchor = { 400, 0 } })
        Sim.Step(600)
        close(y_of(heavy), -300 - 980 * 0.005 / 2.005 * 10 ^ 2 / 2, 1)
        assert(hanging:IsSleeping() and not swinging:IsSleeping())
    """)


def test_a_double_pendulum_keeps_its_energy_for_a_minute(lua):
    lua(f"""{ENERGY}
        local upper, lower = ball(100, 0, 5, {{ mass = 1 }}), ball(200, 0, 5, {{ mass = 1 }})
        upper:AddComponent(DistanceJoint {{ other_anchor = {{ 0, 0 }} }})
        lower:AddComponent(DistanceJoint {{ other = upper }})
        Sim.Step(3480)
        close(mean_energy({{ upper, lower }}, 120) / (980 * 300) + 1, 1, 0.01)
    """)


@pytest.mark.parametrize("substeps", [1, 2, 8])
def test_a_scripted_orbit_keeps_its_radius_with_any_substeps(lua, substeps):
    lua(f"""
        Worlds[1]:SetGravity(0, 0):SetSubsteps({substeps})
        local planet = ball(100, 0, 4, {{ mass = 1, velocity = {{ 0, 200 }} }})
        Query(Physics_Circle):AddForce("-4e6 * x / (x ^ 2 + y ^ 2) ^ 1.5", "-4e6 * y / (x ^ 2 + y ^ 2) ^ 1.5")
        for _ = 1, 30 do
          Sim.Step(60)
          close(math.sqrt(x_of(planet) ^ 2 + y_of(planet) ^ 2), 100, 2)
        end
    """)


# Energy is measured from the lowest that the bodies could hang. It is a mean over a second, because a velocity is half
# a step later than its position.
@pytest.mark.parametrize("seed", range(12))
def test_no_assembly_without_a_motor_gains_energy(lua, seed):
    lua(f"""{ENERGY}
        math.randomseed({seed})
        local random, bodies, floor = math.random, {{}}, 0
        for i = 1, random(2, 12) do
          local other = bodies[random(i)]
          local x, y = 0, 0
          if other then x, y = other:GetPos() end
          local at = {{ x + random(-40, 40), y + random(-40, 40) }}
          local body = box(at[1] + random(10, 40), at[2] + random(-30, 30), random(4, 50), random(4, 50),
            {{ sensor = true, angle = random() * 3 }})
          local kinds = {{
            PivotJoint {{ other = other, anchor = at }},
            PivotJoint {{ other = other, anchor = at, limits = {{ -0.5, 0.7 }} }},
            WeldJoint {{ other = other }},
            DistanceJoint {{ other = other, other_anchor = at }},
            RopeJoint {{ other = other, other_anchor = at }},
            SliderJoint {{ other = other, axis = {{ 1, random() }}, limits = {{ -30, 30 }} }},
          }}
          body:AddComponent(kinds[random(#kinds)])
          body.reach = (other and other.reach or 0) + math.sqrt((at[1] - x) ^ 2 + (at[2] - y) ^ 2)
            + math.sqrt((x_of(body) - at[1]) ^ 2 + (y_of(body) - at[2]) ^ 2)
          bodies[i], floor = body, floor - 980 * body:GetMass() * body.reach
        end
        local start = energy(bodies) - floor
        for second = 1, 20 do assert(mean_energy(bodies, 60) - floor < 1.02 * start, second) end
    """)


def test_a_ray_inside_a_concave_polygon_meets_only_its_outline(lua):
    lua("""
        local u = { 0, 0, 200, 0, 200, 200, 160, 200, 160, 40, 40, 40, 40, 200, 0, 200 }
        Physics_Polygon { points = u, body_type = "static" }:Spawn()
        same(Worlds[1]:Raycast(190, 20, 5, 20), nil)
        same(Worlds[1]:Raycast(20, 150, 20, 5), nil)
        close(select(2, Worlds[1]:Raycast(20, 150, 190, 150)).x, 160)
    """)


@pytest.mark.parametrize("spin", [40, 200, 1000])
def test_a_spinning_sliver_does_not_work_through_a_thin_wall(lua, spin):
    lua(f"""
        Worlds[1]:SetGravity(0, 0)
        box(100, 0, 1, 1e5, {{ body_type = "static" }})
        local slivers = {{}}
        for i = 1, 12 do slivers[i] = box(0, i * 2000, 10 * i, 0.5 * (1 + i % 3), {{ angle = i }}) end
        for _ = 1, 240 do
          for i, sliver in ipairs(slivers) do
            sliver:SetVelocity(60 * i, 0):SetAngularVelocity({spin})
            assert(x_of(sliver) < 100, i)
          end
          Sim.Step()
        end
    """)
