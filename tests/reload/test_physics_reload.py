import pytest

SCENE = """
Worlds[1]:SetCollides("ghost", "default", true)
Physics_Chain { name = "road", points = { { -500, 0 }, { 500, 0 } } }:Spawn()
Physics_Polygon { name = "wedge", pos = { 200, 1 }, points = { { 0, 0 }, { 64, 0 }, { 0, 32 } } }:Spawn()
Physics_Compound { name = "stack", pos = { -200, 16 }, shapes = { { box = { width = 32 } } } }:Spawn()
Physics_Circle { name = "ghost", pos = { -300, 16 }, group = "ghost" }:Spawn()

local hook = Physics_Circle { name = "hook", y = 400, body_type = "static" }:Spawn()
local bob = Physics_Circle { name = "bob", y = 300 }:Spawn()
bob:AddComponent(RopeJoint { other = hook, length = 100 })

local plain = Entity { name = "plain", pos = { 100, 10 } }:Spawn()
plain:AddComponent(RigidBody2DComponent { fixed_rotation = true, gravity_scale = 1 })
plain:AddComponent(BoxCollider2DComponent { half_extents = { 10, 10 } })
"""


@pytest.mark.parametrize(
    ("old", "new", "check"),
    [
        ("length = 100", "length = 150", "close(y_of(bob), 250, 1)"),
        ("bob:AddComponent", "-- ", "close(y_of(bob), 16, 1)"),
        (
            "RopeJoint { other = hook, length = 100",
            "DistanceJoint { other = hook, length = 50",
            "close(y_of(bob), 350, 1)",
        ),
        ("{ -500, 0 }, { 500, 0 }", "{ -500, -50 }, { 0, -50 }, { 500, -50 }", "close(y_of(plain), -40, 1)"),
        ("{ 64, 0 }", "{ 64, 0 }, { 64, 32 }", "close(wedge:GetMass(), 2)"),
        ("{ width = 32 } }", "{ width = 64 } }, { box = {} }", "close(stack:GetMass(), 3)"),
        ('"default", true', '"default", false', "assert(y_of(ghost) < -100)"),
        ("{ 10, 10 }", "{ 10, 30 }", "close(y_of(plain), 30, 1)"),
        ("gravity_scale = 1", "gravity_scale = -1", "assert(y_of(plain) > 1000)"),
        ("plain:AddComponent", "-- ", "close(y_of(plain), 10, 1); same(plain.SetVelocity, nil)"),
        ("plain:AddComponent(Box", "-- ", "assert(y_of(plain) < -100)"),
        (
            "local plain",
            "new = Physics_Circle { y = 500 }:Spawn()\nnew:AddComponent(WeldJoint { other = hook })\nlocal plain",
            "close(y_of(new), 500, 1)",
        ),
    ],
)
def test_an_edit_reaches_the_sleeping_world(game, old, new, check):
    game.scene(SCENE)
    box = game.open()
    box.step(120)
    game.edit("scripts/main.lua", old, new)
    assert box.reload().ok
    box.step(180)
    names = "bob, plain, wedge, stack, ghost"
    found = ", ".join(f'Entities.Named("{name}")' for name in names.split(", "))
    box.eval(f"local {names} = {found}; {check}")
    assert box.errors == []
