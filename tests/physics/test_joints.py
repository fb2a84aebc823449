import math

import pytest

KINDS = ["Pivot", "Weld", "Distance", "Rope", "Spring", "Slider", "Wheel", "Motor", "Gear"]

PERIOD = """
    local function period(offset)
      local crossings, last = {}, offset()
      while #crossings < 5 do
        Sim.Step()
        local now = offset()
        if last < 0 and now >= 0 then crossings[#crossings + 1] = (Sim.Tick() - now / (now - last)) / 60 end
        last = now
        assert(Sim.Tick() < 2000, "it has stopped")
      end
      return (crossings[5] - crossings[1]) / 4
    end
"""


@pytest.mark.parametrize(
    "joint",
    [
        "PivotJoint { anchor = { 0, 0 } }",
        "DistanceJoint { other_anchor = { 0, 0 } }",
        "RopeJoint { other_anchor = { 0, 0 } }",
    ],
)
def test_a_pendulum_has_its_period(lua, joint):
    period = lua(f"""{PERIOD}
        local bob = ball(200 * math.sin(0.1), -200 * math.cos(0.1), 2)
        bob:AddComponent({joint})
        return period(function() return x_of(bob) end)
    """)
    assert period == pytest.approx(2 * math.pi * math.sqrt(200 / 980), rel=0.01)


@pytest.mark.parametrize(
    "joint",
    [
        "SpringJoint { other_anchor = { 0, 900 }, stiffness = 50 }",
        "SliderJoint { axis = { 0, 1 }, stiffness = 50 }",
        "WheelJoint { stiffness = 50, damping = 0 }",
    ],
)
def test_a_spring_has_its_period(lua, joint):
    period = lua(f"""{PERIOD}
        local bob = ball(0, 0, 5, {{ mass = 2 }})
        bob:AddComponent({joint})
        return period(function() return y_of(bob) + 2 * 980 / 50 end)
    """)
    assert period == pytest.approx(2 * math.pi * math.sqrt(2 / 50), rel=0.01)


def test_a_spring_too_stiff_for_a_tick_stays_calm(lua):
    lua("""
        local bob = ball(0, 0, 5)
        bob:AddComponent(SpringJoint { other_anchor = { 0, 100 }, stiffness = 1e12 })
        Sim.Step(300)
        close(y_of(bob), 0, 1)
    """)


def test_a_joint_bears_the_weight_and_breaks_past_its_strength(lua):
    lua("""
        local bob, news = ball(0, 0, 5, { mass = 3 }), {}
        local rod = bob:AddComponent(DistanceJoint { other_anchor = { 0, 100 }, break_force = 4000 })
        Events.ListenFor(function(msg) news[#news + 1] = msg end, "JointBroken")
        Sim.Step(200)
        close(rod:GetForce(), 3 * 980, 1)
        bob:SetMass(5)
        Sim.Step(30)
        same(#news, 1) same(news[1].joint, rod) same(news[1].entity, bob)
        assert(news[1].force > 4000 and y_of(bob) < -100)
        same(bob:GetComponent(Joint), nil)
        same(rod:GetForce(), 0)
    """)


def test_a_rope_is_slack_until_it_is_taut(lua):
    lua("""
        local bob = ball(0, 0, 5)
        local rope = bob:AddComponent(RopeJoint { other_anchor = { 0, 10 }, length = 100 })
        Sim.Step(10)
        same(rope:GetForce(), 0)
        Sim.Step(200)
        close(y_of(bob), -90, 0.5)
        rope.length = 150
        Sim.Step(100)
        close(y_of(bob), -140, 0.5)
    """)


def test_a_weld_holds_a_beam_level(lua):
    lua("""
        local beam = box(50, 0, 100, 10, { angle = 0.2 })
        beam:AddComponent(WeldJoint { other = box(0, 0, 20, 20, { body_type = "static" }), anchor = { 20, 0 } })
        Sim.Step(120)
        close(beam:GetAngle(), 0.2, 0.01)
        close(y_of(beam), 0, 0.5)
    """)


def test_a_hinge_turns_at_its_rate_and_stops_at_its_limits(lua):
    lua("""
        local door = box(0, 0, 100, 10, { angle = 1 })
        local hinge = door:AddComponent(PivotJoint { limits = { -0.5, 0.3 }, rate = 0.1 })
        Sim.Step(121)
        close(door:GetAngle(), 1.2, 0.002)
        Sim.Step(120)
        close(door:GetAngle(), 1.3, 0.002)
        hinge:SetRate(nil)
        door:SetAngularVelocity(-1)
        Sim.Step(52)
        close(door:GetAngle(), 0.5, 0.02)
    """)


def test_a_slider_lifts_at_its_rate_to_its_limit_unless_it_is_too_weak(lua):
    lua("""
        local lift = box(0, 0, 32, 32)
        local rail = lift:AddComponent(SliderJoint { axis = { 0, 5 }, limits = { -20, 100 }, rate = 60 })
        lift:ApplyImpulse(50, 0, 0, 16)
        Sim.Step(61)
        close(y_of(lift), 60, 0.5) close(x_of(lift), 0, 0.1) close(lift:GetAngle(), 0, 0.01)
        Sim.Step(100)
        close(y_of(lift), 100, 0.1)
        rail:SetMaxForce(900)
        Sim.Step(240)
        close(y_of(lift), -20, 0.5)
    """)


def test_a_motor_has_its_torque_and_gears_their_ratio(lua):
    lua("""
        Worlds[1]:SetGravity(0, 0)
        local driver = ball(0, 0, 10, { rotinertia = 100 })
        local motor = driver:AddComponent(MotorJoint { rate = 5, max_force = 200 })
        Sim.Step(60)
        close(driver:GetAngularVelocity(), 2, 1e-6)
        close(motor:GetForce(), 200, 1e-6)
        local cog = ball(30, 0, 5)
        cog:AddComponent(GearJoint { other = driver, ratio = -2 })
        Sim.Step(200)
        close(cog:GetAngularVelocity(), -10, 1e-3)
    """)


@pytest.mark.parametrize(
    "mount",
    [
        "wheel:AddComponent(WheelJoint { other = chassis, rate = -10 })",
        "chassis:AddComponent(WheelJoint { other = wheel, anchor = { x, 10 }, rate = -10 })",
    ],
)
def test_wheels_drive_a_cart_at_their_rim_speed(lua, mount):
    lua(f"""
        floor {{ friction = 1 }}
        local chassis = box(0, 30, 100, 10)
        for _, x in ipairs {{ -40, 40 }} do
          local wheel = ball(x, 10, 10)
          {mount}
        end
        Sim.Step(180)
        close(chassis:GetVelocity(), 100, 5)
    """)


def test_joined_bodies_collide_only_if_asked(lua):
    lua("""
        local post, bob = box(0, 0, 100, 20, { body_type = "static" }), box(0, 30, 20, 20)
        local rope = bob:AddComponent(RopeJoint { other = post, length = 100, collide = true })
        Sim.Step(200)
        close(y_of(bob), 20, 0.6)
        rope:SetCollide(false)
        Sim.Step(100)
        close(y_of(bob), -100, 1)
    """)


@pytest.mark.parametrize(
    "change",
    [
        "bob:SetWidth(60):AddCircle { radius = 3, offset = { 0, -20 } }",
        "bob:SetBodyType('static'); Sim.Step(5); bob:SetBodyType('dynamic')",
        "hook:SetBodyType('kinematic')",
        "hook:SetWorld(CreateWorld()); bob:SetWorld(2)",
    ],
)
def test_a_joint_outlives_changes_to_its_bodies(lua, change):
    lua(f"""
        local hook, bob = Physics_Circle {{ y = 100, body_type = "static" }}, Physics_Rectangle()
        bob:AddComponent(DistanceJoint {{ other = hook }})
        Sim.Step()
        bob:Spawn()
        hook:Spawn()
        Sim.Step(200)
        {change}
        Sim.Step(200)
        hook:SetPos(0, 150)
        Sim.Step(300)
        close(y_of(bob), 50, 1)
    """)


@pytest.mark.parametrize("kind", KINDS)
def test_a_joint_goes_with_either_body(lua, kind):
    lua(f"""
        local a, b, c = ball(0, 0, 5), ball(50, 0, 5), ball(100, 0, 5, {{ fixed_rotation = true }})
        a:AddComponent({kind}Joint {{ other = b }})
        b:AddComponent({kind}Joint {{ other = c }})
        c:AddComponent({kind}Joint {{}})
        Sim.Step(5)
        b:Remove()
        same(a:GetComponent(Joint), nil)
        Sim.Step(60)
        assert(y_of(a) < -400)
    """)


def test_a_joint_that_cannot_be_is_refused(lua):
    lua("""
        local bob, plain, abroad = ball(0, 0, 5), Entity(), ball(0, 0, 5, { world = CreateWorld() })
        raises(function() bob:AddComponent(PivotJoint { other = bob }) end, "itself")
        raises(function() bob:AddComponent(PivotJoint { other = abroad }) end, "two worlds", "SetWorld")
        raises(function() bob:AddComponent(PivotJoint { other = plain }) end, "no body")
        raises(function() plain:AddComponent(PivotJoint {}) end, "needs a body")
        raises(function() SliderJoint { limits = { 2, 1 } } end, "the lower first")
        raises(function() SliderJoint { axis = { 0, 0 } } end, "direction")
        raises(function() GearJoint { ratio = 0 } end, "SetRatio")
        same(bob:GetComponent(Joint), nil)
        local rope = bob:AddComponent(RopeJoint {})
        raises(function() rope:SetOther(abroad) end, "two worlds")
    """)


def test_a_joint_left_across_two_worlds_is_warned_of(game):
    game.scene("""
        local a, b = Physics_Circle():Spawn(), Physics_Circle():Spawn()
        a:AddComponent(WeldJoint { other = b })
        b:SetWorld(CreateWorld())
    """)
    assert game.call("run", ".", "--headless", "--ticks", 3).stderr.count("another world") == 1


def test_anchors_are_world_points_that_move_with_their_bodies(lua):
    lua("""
        local bob = ball(10, 0, 5)
        local rod = bob:AddComponent(DistanceJoint { anchor = { 15, 0 }, other_anchor = { 15, 50 } })
        same(rod:GetLength(), 50)
        bob:SetAngle(math.pi / 2)
        close(rod.anchor[1], 10) close(rod.anchor[2], 5)
    """)


def test_a_slider_far_from_the_centre_of_a_loose_body_keeps_its_line(lua):
    lua("""
        Worlds[1]:SetGravity(0, 0)
        local rail, bead = box(0, 0, 20, 20), ball(200, 200, 5, { velocity = { 50, 0 } })
        bead:AddComponent(WheelJoint { other = rail, axis = { 1, 0 }, stiffness = 0, damping = 0 })
        Sim.Step(120)
        close(x_of(bead), 300, 0.01) close(y_of(bead), 200, 0.01) close(rail:GetAngle(), 0, 1e-4)
    """)
