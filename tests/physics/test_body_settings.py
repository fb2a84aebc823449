import pytest


@pytest.mark.parametrize("count", [1, 300])
def test_drag_takes_its_share_in_each_tick(lua, count):
    lua(f"""
        Worlds[1]:SetGravity(0, 0)
        local last
        for i = 1, {count} do
          last = ball(0, 50 * i, 5, {{ velocity = {{ 60, 0 }}, angular_velocity = 2, drag = 6, angular_drag = 30 }})
        end
        Sim.Step(2)
        close(x_of(last), 0.9 + 0.81)
        close(last:GetAngularVelocity(), 0.5)
    """)


@pytest.mark.parametrize("scale", [0, 2, -0.5])
def test_gravity_scale_multiplies_the_fall(lua, scale):
    lua(f"""
        local plain, scaled = ball(0, 0, 5), ball(100, 0, 5, {{ gravity_scale = {scale} }})
        Sim.Step(30)
        close(y_of(scaled), {scale} * y_of(plain))
    """)


@pytest.mark.parametrize("setting", ["drag = 1", "gravity_scale = 2", "follow_vector = true"])
def test_a_stack_with_a_tended_body_sleeps_and_wakes(lua, setting):
    lua(f"""
        local ground = floor()
        local low, high = box(0, 16, 32, 32, {{ {setting} }}), box(0, 48, 32, 32)
        Sim.Step(240)
        assert(low:IsSleeping() and high:IsSleeping())
        same(#low:GetContacts(), 2)
        low:Wake()
        assert(not high:IsSleeping())
        Sim.Step(240)
        ground:Remove()
        Sim.Step(30)
        assert(y_of(high) < -30)
    """)


def test_a_weightless_sleeper_that_is_struck_does_not_sink(lua):
    lua("""
        local target = ball(100, 0, 10, { gravity_scale = 0 })
        Sim.Step(120)
        assert(target:IsSleeping())
        ball(0, 0, 10, { gravity_scale = 0, velocity = { 200, 0 } })
        Sim.Step(60)
        close(y_of(target), 0)
        close(target:GetVelocity(), 100, 1e-6)
    """)


def test_sleeping_can_be_turned_off(lua):
    lua("""
        floor()
        local crate = box(0, 16, 32, 32)
        Sim.Step(200)
        Worlds[1]:SetSleeping(false)
        assert(not crate:IsSleeping())
        Sim.Step(200)
        assert(not crate:IsSleeping())
    """)


def test_an_arrow_faces_its_velocity(lua):
    lua("""
        local arrow = box(0, 0, 30, 2, { velocity = { 300, 300 }, follow_vector = true })
        Sim.Step(50)
        close(arrow:GetAngle(), math.atan(300 - 980 * 50 / 60, 300))
    """)


def test_nothing_turns_a_fixed_rotation(lua):
    lua("""
        local crate = box(0, 0, 32, 32, { angular_velocity = 3 }):SetFixedRotation(true)
        crate:ApplyImpulse(10, 0, 0, 16):ApplyTorque(1e5)
        Sim.Step(10)
        same(crate:GetAngle(), 0)
    """)


def test_a_margin_is_a_weightless_skin(lua):
    lua("""
        floor()
        local crate = box(0, 40, 32, 32, { margin = 4 })
        Sim.Step(120)
        close(y_of(crate), 20, 0.6)
        close(crate:GetMass(), 1)
    """)


def test_a_one_way_platform_is_solid_from_above_only(lua):
    lua("""
        box(0, 100, 400, 10, { body_type = "static", one_way = true })
        local jumper = box(0, 0, 20, 20, { velocity = { 0, 600 } })
        local short = box(100, 0, 20, 20, { velocity = { 0, 450 } })
        Sim.Step(120)
        close(y_of(jumper), 115, 0.6)
        assert(y_of(short) < 0)
    """)


def test_a_sensor_keeps_a_sleeper_until_it_moves_away(lua):
    lua("""
        floor()
        local crate, log = box(0, 16, 32, 32), ""
        Sim.Step(200)
        local zone = box(0, 30, 100, 50, { body_type = "static", sensor = true })
        function zone:OnCollisionBegin(_, contact) log = log .. "in " .. contact.impulse end
        function zone:OnCollisionEnd() log = log .. " out" end
        Sim.Step(200)
        assert(crate:IsSleeping())
        same(zone:GetContacts()[1], crate)
        same(log, "in 0.0")
        zone:SetPos(500, 30)
        Sim.Step(2)
        same(log, "in 0.0 out")
    """)


def test_a_stay_comes_in_each_later_tick_with_the_weight(lua):
    lua("""
        Worlds[1]:SetSubsteps(3)
        floor()
        local crate, stays, impulse = box(0, 15.9, 32, 32), 0, nil
        function crate:OnCollisionStay(_, contact) stays, impulse = stays + 1, contact.impulse end
        Sim.Step(20)
        same(stays, 19)
        close(impulse, 980 / 60, 0.01)
    """)


def test_groups_pass_through_each_other_until_told_otherwise(lua):
    lua("""
        floor()
        for i = 1, 30 do
          Worlds[1]:SetCollides("ghost" .. i, "default", false)
          ball(50 * i, 10, 10, { group = "ghost" .. i })
        end
        raises(function() Worlds[1]:SetCollides("one more", "default", false) end, "at most 31")
        Worlds[1]:SetCollides("ghost1", "default", true)
        local balls = Entities.OfType(Physics_Circle)
        Sim.Step(60)
        close(y_of(balls[1]), 10, 0.6)
        assert(y_of(balls[30]) < -300)
        Worlds[1]:SetCollides("ghost1", "default", false)
        Sim.Step(60)
        assert(y_of(balls[1]) < -300)
    """)


def test_a_group_that_nothing_has_is_warned_of(game):
    game.scene("""
        Worlds[1]:SetCollides("enemy", "enemys", false)
        CreateEntity(Physics_Circle, { group = "enemy" }):Spawn()
    """)
    warnings = game.call("run", ".", "--headless", "--ticks", 2).stderr
    assert warnings.count("warning") == 1
    assert '"enemys", which nothing has' in warnings


def test_a_ray_finds_the_nearest_entity_as_things_stand(lua):
    lua("""
        local world = Worlds[1]
        local mist, near, far = ball(20, 0, 5, { sensor = true }), box(500, 0, 20, 20), ball(80, 0, 10, { group = "b" })
        Sim.Step()
        near:SetPos(50, 0)
        local entity, hit = world:Raycast(0, 0, 100, 0)
        same(entity, near)
        close(hit.x, 40) close(hit.nx, -1) close(hit.fraction, 0.4)
        same(world:Raycast(0, 0, 100, 0, { sensors = true }), mist)
        same(world:Raycast(0, 0, 100, 0, { ignore = near }), far)
        same(world:Raycast(0, 0, 100, 0, { groups = { "b" } }), far)
        same(world:Raycast(50, 0, 100, 0), far)
        same(world:Raycast(0, 50, 100, 50), nil)
        raises(function() world:Raycast(0, 0, 1, 1, { ignor = near }) end, "ignore")
        raises(function() world:Raycast(0, 0, 0 / 0, 1) end, "NaN")
    """)
