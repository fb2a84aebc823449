"""What a hand does to the world, by the lines that the window runs and a recording keeps."""

import pytest

from moonbox import ScriptError

SCENE = """
Worlds[1]:SetGravity(0, 0)
brick = CreateEntity(Physics_Rectangle, { pos = { 100, 100 }, width = 64, hp = 3 }):Spawn()
orb = CreateEntity(Physics_Circle, { pos = { 300, 100 } }):Spawn()
"""


@pytest.fixture
def world(game):
    game.scene(SCENE)
    box = game.open()
    yield box
    assert box.errors == []


def test_a_held_body_follows_the_pointer_against_gravity_and_falls_when_let_go(world):
    world.eval('Worlds[1]:SetGravity(0, -980) Tools.Do("grab", 1, 100, 100) Tools.Do("pull", 150, 400) Sim.Step(120)')
    assert world.eval("brick:GetPos()") == pytest.approx((150, 400), abs=3)
    world.eval('Tools.Do("release") Sim.Step(30)')
    assert world.eval("brick:GetVelocity()")[1] == pytest.approx(-490, abs=5)


def test_a_body_is_thrown_at_the_speed_of_the_hand(world):
    world.eval('Tools.Do("grab", 1, 100, 100) for i = 1, 60 do Tools.Do("pull", 100, 100 + 10 * i) Sim.Step() end')
    world.eval('Tools.Do("release") Sim.Step(10)')
    assert world.eval("brick:GetVelocity()") == pytest.approx((0, 600), abs=20)


def test_the_selection_and_the_grip_are_no_part_of_the_world(world):
    before = world.state_hash()
    world.eval('Tools.Do("select", 1) Tools.Do("grab", 1, 100, 100)')
    assert world.state_hash() == before


@pytest.mark.parametrize("line", ["brick:Remove()", "Sim.Stop()", "Sim.Restart()", 'brick:SetBodyType("static")'])
def test_the_grip_outlives_nothing_that_it_held(world, line):
    world.eval(f'Tools.Do("grab", 1, 100, 100) Sim.Step() {line} Tools.Do("pull", 900, 900) Sim.Step(30)')
    assert world.eval('Query():Where("y > 101"):Count()') == 0
    world.eval('Tools.Do("release") Tools.Do("undo") Sim.Step()')


@pytest.mark.parametrize(
    "action",
    [
        '"freeze"',
        '"delete"',
        '"set", 1, "entity", "mass", 9',
        '"set", 1, "entity", "pos", 5, 6',
        '"set", 1, "entity", "hp", 9',
        '"set", 1, "shape 1", "width", 9',
        '"duplicate", 500, 500',
        '"spawn", "Physics_Circle", 500, 500',
    ],
)
def test_an_action_is_undone(world, action):
    look = 'Query():Select("id", "x", "y", "mass", "hp", "width", "self:GetBodyType()")'
    before = world.eval(look)
    world.eval(f'Tools.Do("select", 1) Tools.Do({action}) Sim.Step()')
    assert world.eval(look) != before
    world.eval('Tools.Do("undo") Sim.Step()')
    assert world.eval(look) == before


def test_a_mass_that_is_undone_follows_the_shapes_again(world):
    world.eval('Tools.Do("set", 1, "entity", "mass", 9) Tools.Do("undo") brick:SetWidth(128)')
    assert world.eval("brick:GetMass()") == 4


def test_a_bad_value_gets_the_setters_error_and_leaves_nothing_to_undo(world):
    world.eval('Tools.Do("set", 1, "entity", "hp", 9)')
    with pytest.raises(ScriptError, match="SetMass needs a positive number, got 0"):
        world.eval('Tools.Do("set", 1, "entity", "mass", 0)')
    assert world.eval('Tools.Do("undo") return brick.hp') == 3


@pytest.mark.parametrize("kind", ["pivot", "weld", "rope", "spring"])
def test_a_joint_drags_the_other_body_along_until_it_is_undone(world, kind):
    world.eval(f'Tools.Do("join", 1, "{kind}", 2, 100, 100, 300, 100) orb:SetVelocity(300, 0) Sim.Step(30)')
    assert world.eval("brick:GetPos()")[0] > 110
    assert world.eval('Tools.Do("undo") return brick:GetComponent(Joint)') is None


def test_a_deleted_entity_comes_back_with_its_joints_its_timers_and_what_it_took_along(world):
    world.eval("""
        rope = orb:AddComponent(RopeJoint { other = brick })
        extra = CreateEntity(Physics_Circle, { pos = { 0, 900 } }):Spawn()
        function brick:OnRemove() extra:Remove() end
        brick:Every(0.1, function() rang = true end)
        Tools.Do("select", 1) Tools.Do("delete") Sim.Step(20)
        assert(not rang and Entities.Count() == 1)
        Tools.Do("undo") orb:SetVelocity(300, 0) Sim.Step(30)
    """)
    assert world.eval("rang and rope.entity == orb and Query():At(0, 900):First() == extra")
    assert [row["id"] for row in world.eval("Entities.All()")] == [1, 2, 3]
    assert world.eval("orb:GetPos() - brick:GetPos()") <= 201


def test_a_duplicate_has_what_the_original_has_come_to_have(world):
    world.eval("""
        brick:SetFriction(0.9):SetHeight(64):AddTag("loot").hp = 1
        brick:AddCircle { radius = 5, offset = { 50, 0 } }
        brick:AddComponent(BoxCollider2DComponent { half_extents = { 2, 2 }, offset = { 0, 70 } })
        Tools.Do("select", 1) Tools.Do("duplicate", 500, 500)
        copy = Entities.Get(3)
    """)
    assert world.eval('copy:GetFriction(), copy.hp, copy:HasTag("loot"), #copy:GetShapes()') == (0.9, 1, True, 3)
    assert world.eval("Query():At(550, 500):First() == copy and Query():At(500, 570):First() == copy")
    assert world.eval("copy:GetMass()") == pytest.approx(world.eval("brick:GetMass()"))


def test_stop_forgets_what_could_be_undone(world):
    world.eval('Tools.Do("select", 1) Tools.Do("delete") Sim.Stop() Tools.Do("undo") Sim.Step()')
    assert world.eval("Entities.Count()") == 2


def test_selected_is_the_repls_and_no_scripts(game):
    game.scene(SCENE + "function peek() return selected end")
    repl = game.start("repl", ".")
    assert repl.ask('Tools.Do("select", 1) return selected == brick and peek() == nil') == "true"
    assert repl.ask("Sim.Restart() return 1") == "1"
    assert repl.ask("selected == nil") == "true"


def test_turning_the_tools_off_follows_a_reload_and_a_save(game, world):
    game.scene(SCENE + "Tools.SetEnabled(false)")
    assert world.reload().ok
    assert world.eval('Sim.Save("a.json") Tools.SetEnabled(true) Sim.Load("a.json") return Tools.IsEnabled()') is False
