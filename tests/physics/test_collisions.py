import pytest

LOGGER = """
log = {}
Logger = class("Logger", Physics_Rectangle)
function Logger:OnCollisionBegin(other, contact)
  log[#log + 1] = self.name .. "+" .. (other.name or "")
  self.contact = contact
end
function Logger:OnCollisionEnd(other) log[#log + 1] = self.name .. "-" .. (other.name or "") end
"""


@pytest.fixture(autouse=True)
def logger(game):
    game.write("entities/Logger.lua", LOGGER)


def test_both_hear_a_begin_and_an_end_and_the_contact_is_each_ones_own(lua):
    assert lua("""
        Worlds[1]:SetGravity(0, 0)
        local a = Logger{ name = "a", x = 100, velocity = { -120, 0 }, restitution = 1, mass = 3 }:Spawn()
        local b = Logger{ name = "b", body_type = "static" }:Spawn()
        Sim.Step(60)
        assert(a.contact.nx == -1 and b.contact.nx == 1 and a.contact.shape == a.shape)
        assert(a.contact.other_shape == b.shape)
        close(a.contact.impulse, 2 * 3 * 120, 1)
        close(a.contact.x, 16, 2.1)
        close(a.contact.y, 0, 0.1)
        return log
    """) == ["a+b", "b+a", "a-b", "b-a"]


def test_several_shapes_are_one_collision_whose_impulse_is_their_sum(lua):
    assert lua("""
        Worlds[1]:SetGravity(0, 0)
        floor()
        local stool = Logger{ name = "a", y = 60, velocity = { 0, -100 }, mass = 2 }
        local left, right = stool:AddCircle{ offset = { -40, -20 } }, stool:AddCircle{ offset = { 40, -20 } }
        stool:Spawn()
        Sim.Step(60)
        close(stool.contact.impulse, 200, 1)
        assert(stool.contact.shape == left or stool.contact.shape == right)
        return log
    """) == ["a+"]


def test_resting_sleeping_waking_and_resizing_are_all_one_contact(lua):
    assert lua("""
        floor()
        local a = Logger{ name = "a", y = 20 }:Spawn()
        Sim.Step(300)
        a:ApplyImpulse(30, 0)
        Sim.Step(300)
        a:SetWidth(50)
        Sim.Step(300)
        return log
    """) == ["a+"]


@pytest.mark.parametrize("ticks", [30, 300])
@pytest.mark.parametrize("parting", ["b:Remove()", "b:SetWorld(CreateWorld())", "a:SetPos(0, 900)"])
def test_each_begin_gets_one_end(lua, ticks, parting):
    log = lua(f"""
        local a, b = Logger{{ name = "a", y = 33 }}:Spawn(), Logger{{ name = "b", body_type = "static" }}:Spawn()
        Sim.Step({ticks})
        {parting}
        Sim.Step(10)
        return log
    """)
    assert (log[:2], sorted(log[2:])) == (["a+b", "b+a"], ["a-b", "b-a"])


def test_the_second_of_a_pair_is_told_though_the_first_removed_it_and_later_pairs_are_not(lua):
    assert lua("""
        local a = Logger{ name = "a", x = -20, body_type = "static" }:Spawn()
        Logger{ name = "b", x = 20, body_type = "static" }:Spawn()
        Logger{ name = "c", y = 40 }:Spawn()
        function a:OnCollisionBegin(other) other:Remove() end
        Sim.Step(30)
        return log
    """) == ["c+a", "c-a", "a-c"]


@pytest.mark.parametrize(("shield_x", "hits"), [(70, []), (300, ["gate+", "gate-"])])
def test_a_bullet_trips_only_the_sensors_that_it_reaches(lua, shield_x, hits):
    assert hits == lua(f"""
        Worlds[1]:SetGravity(0, 0)
        box({shield_x}, 0, 10, 100, {{ mass = 1e6 }})
        Logger{{ name = "gate", x = 90, width = 4, body_type = "static", sensor = true }}:Spawn()
        ball(0, 0, 2, {{ bullet = true, velocity = {{ 30000, 0 }} }})
        Sim.Step(5)
        return log
    """)
