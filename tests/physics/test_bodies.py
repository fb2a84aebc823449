import math

import pytest


def test_a_body_falls_as_gravity_says(lua):
    y, vy = lua("local e = Body():Spawn(); Sim.Step(120); return y_of(e), select(2, e:GetVelocity())")
    assert vy == pytest.approx(-980 * 2)
    assert y == pytest.approx(-980 * 2**2 / 2, abs=980 * 2 / 60)


def test_mass_and_moment_come_from_the_shapes(lua):
    lua("""
        assert(Body():GetMass() == 1 and Physics_Rectangle{ width = 64, density = 3 }:GetMass() == 6)
        local disc = Physics_Circle{ radius = 32 }
        close(disc:GetMass(), math.pi)
        close(disc:GetRotInertia(), math.pi * 32 ^ 2 / 2)
        local bell = Body()
        bell:AddBox{ width = 32, height = 32, offset = { 100, 0 }, angle = 1 }
        local other = bell:AddBox{ width = 32, height = 32, offset = { 200, 0 } }
        close(bell:GetRotInertia(), 2 * (32 ^ 2 / 6 + 50 ^ 2), 1e-6)
        close(other:SetWidth(64):GetEntity():GetMass(), 3)
        other:Remove()
        close(bell:GetMass(), 1)
        bell:SetMass(9).shape:SetHeight(5)
        same(bell:GetMass(), 9)
    """)


def test_a_body_turns_about_its_centre_of_mass(lua):
    lua("""
        Worlds[1]:SetGravity(0, 0)
        local hammer = Body{ angular_velocity = math.pi }
        hammer:AddCircle{ radius = 5, offset = { 100, 0 } }
        hammer:Spawn()
        Sim.Step(60)
        close(x_of(hammer), 200, 1e-6)
        hammer.shape:Remove()
        Sim.Step(10)
        close(x_of(hammer), 200, 1e-6)
    """)


def test_pushes_follow_newtons_laws(lua):
    lua("""
        Worlds[1]:SetGravity(0, 0)
        local e = Body{ mass = 2, rotinertia = 100, pos = { 10, 10 } }:Spawn()
        e:ApplyImpulse(0, 20, 15, 10)
        assert(select(2, e:GetVelocity()) == 10 and e:GetAngularVelocity() == 1)
        e:SetVelocity(0, 0):SetAngularVelocity(0)
        e:ApplyForce(120, 0):ApplyForce{ 120, 0 }:ApplyTorque(6000):ApplyForce(0, 600, 20, 10)
        Sim.Step(5)
        close(e:GetVelocity(), 2)
        close(e:GetAngularVelocity(), 2)
    """)


@pytest.mark.parametrize("count", [1, 300])
def test_a_force_that_balances_gravity_holds_a_body_still(lua, count):
    lua(f"""
        local Drone = class("Drone", Physics_Circle)
        function Drone:Think() self:ApplyForce(0, 980 * self.mass) end
        local stone = ball(-500, 0, 5)
        floor():SetPos(0, -1e5)
        for i = 1, {count} do Drone{{ x = i * 50 }}:Spawn() end
        Sim.Step(120)
        for _, drone in ipairs(Entities.OfType(Drone)) do close(y_of(drone), 0, 1e-6) end
        close(select(2, stone:GetVelocity()), -1960, 1e-6)
    """)


def test_a_spring_made_in_think_keeps_its_swing(lua):
    swing = lua("""
        Worlds[1]:SetGravity(0, 0)
        local bob = Body{ x = 100, Think = function(self) self:ApplyForce(-40 * x_of(self), 0) end }:Spawn()
        Sim.Step(1200)
        return math.sqrt(x_of(bob) ^ 2 + bob:GetVelocity() ^ 2 / 40)
    """)
    assert swing == pytest.approx(100, rel=0.06)


def test_frictions_combine_as_their_geometric_mean(lua):
    slid = lua("""
        floor{ friction = 0.1 }
        local sled = box(0, 5, 60, 10, { friction = 0.4 })
        Sim.Step(30)
        sled:SetVelocity(300, 0)
        Sim.Step(200)
        return x_of(sled)
    """)
    assert slid == pytest.approx(300**2 / (2 * math.sqrt(0.1 * 0.4) * 980), rel=0.03)


@pytest.mark.parametrize(("first", "second"), [(0, 0), (0.5, 0), (0, 0.5), (0.5, 0.5), (0.2, 0.9), (1, 1)])
def test_restitutions_combine_as_the_larger_and_momentum_is_kept(lua, first, second):
    va, vb = lua(f"""
        Worlds[1]:SetGravity(0, 0)
        local a = ball(0, 0, 10, {{ restitution = {first}, velocity = {{ 100, 0 }} }})
        local b = ball(50, 0, 10, {{ restitution = {second} }})
        Sim.Step(60)
        return a:GetVelocity(), (b:GetVelocity())
    """)
    assert (va + vb, vb - va) == pytest.approx((100, 100 * max(first, second)), abs=1e-6)


def test_changing_world_keeps_pose_and_velocity(lua):
    lua("""
        local calm = CreateWorld{ gravity = { 0, 0 } }
        floor()
        local e = ball(0, 1000, 5)
        Sim.Step(30)
        local y = y_of(e)
        e:SetWorld(calm)
        Sim.Step(180)
        close(y_of(e), y - 490 * 3, 1e-6)
        assert(e:GetWorld() == 2 and e.world == Worlds[2] and #Worlds == 2)
    """)


@pytest.mark.parametrize(
    "change",
    ["ground:Remove()", "ground:SetPos(0, -900)", "ground:SetHeight(2)", "ground:SetBodyType('dynamic')"],
)
def test_a_body_at_rest_falls_when_its_floor_goes(lua, change):
    lua(f"""
        local ground, crate = floor(), box(0, 16, 32, 32)
        Sim.Step(200)
        {change}
        Sim.Step(40)
        assert(y_of(crate) < -50)
    """)


def test_a_static_body_that_arrives_pushes_a_resting_one_away(lua):
    lua("""
        floor()
        local crate = ball(0, 16, 16)
        Sim.Step(200)
        box(-20, 16, 20, 100, { body_type = "static" })
        Sim.Step(60)
        assert(x_of(crate) > 5)
    """)


def test_a_pyramid_stands(lua):
    lua("""
        floor()
        local top
        for row = 0, 19 do
          for column = 0, 19 - row do top = box(column * 33 + row * 16.5, 16 + 32 * row, 32, 32) end
        end
        Sim.Step(400)
        close(y_of(top), 16 + 32 * 19, 4)
    """)


def test_a_body_whose_numbers_run_away_is_removed_and_harms_no_other(game):
    box = game.open()
    box.eval("""
        floor()
        bystander = box(0, 16, 32, 32)
        rocket = ball(500, 500, 5, { mass = 1e-9, Think = function(self) self:ApplyForce(1e11, 0) end })
        Sim.Step(60)
        close(y_of(bystander), 16, 1)
        assert(not rocket:IsValid() and x_of(rocket) == 500)
    """)
    assert [error.entity_id for error in box.errors] == [3]
