"""The forces that the selection's arrows show."""

import math

import pytest

SCENE = """
Worlds[1]:SetGravity(0, -1000)
it = CreateEntity(Physics_Rectangle, { pos = { 0, 16 }, mass = 2, friction = 1 }):Spawn()
"""
FLOOR = 'Physics_Rectangle { name = "floor", pos = { 0, -10 }, width = 900, height = 20, body_type = "static" }:Spawn()'
POND = """
local pond = Physics_Rectangle { pos = { 0, -200 }, width = 9000, height = 400, body_type = "static", sensor = true }
pond:Spawn():AddComponent(FluidComponent { density = 4 })
"""
PUSH = " function it:Think() self:ApplyForce(300, 0) end"
ROPES = """
it:AddComponent(RopeJoint { other_anchor = { -100, 116 } })
it:AddComponent(SpringJoint { other_anchor = { 9, 99 } })
"""


def loads(box):
    return box._simulation.ask("editor.questions.loads", 1)[0]


@pytest.mark.parametrize(
    ("scene", "expected"),
    [
        (FLOOR, {"contact: floor": (0, 2000)}),
        (FLOOR + PUSH, {"applied": (300, 0), "contact: floor": (0, 2000), "friction: floor": (-300, 0)}),
        (FLOOR + " Worlds[1]:SetSubsteps(4)", {"contact: floor": (0, 2000)}),
        ("it:SetDrag(5)", {"drag": (0, 2000)}),
        (POND, {"buoyancy": (0, 2000)}),
        (POND + PUSH, {"applied": (300, 0), "drag": (-300, 0), "buoyancy": (0, 2000)}),
        ("it:SetDrag(5):AddComponent(RopeJoint { other_anchor = { 0, 99 } })", {"rope": (0, 2000)}),
        ('Body { body_type = "static" }:Spawn():AddComponent(PivotJoint { other = it })', {"pivot": (0, 2000)}),
        ('Tools.Do("grab", 1, 0, 16)', {"hand": (0, 2000)}),
    ],
)
def test_the_forces_on_a_steady_body_balance_its_weight(game, scene, expected):
    game.scene(SCENE)
    box = game.open()
    box.eval(f"{scene} Sim.Step(600)")
    found = {load["title"]: (load["fx"], load["fy"]) for load in loads(box) if math.hypot(load["fx"], load["fy"]) > 9}
    assert found == {key: pytest.approx(force, abs=20) for key, force in ({"gravity": (0, -2000)} | expected).items()}


def test_the_forces_on_a_swinging_body_add_up_to_its_acceleration_and_asking_changes_nothing(game):
    game.scene(SCENE + ROPES + PUSH)
    box, unasked = game.open(), game.open()
    for _ in range(40):
        before = box.eval("it:GetVelocity()")
        box.step(1)
        change = [2 * 60 * (now - then) for now, then in zip(box.eval("it:GetVelocity()"), before, strict=True)]
        assert [sum(load[key] for load in loads(box)) for key in ("fx", "fy")] == pytest.approx(change, abs=20)
    unasked.step(40)
    assert box.state_hash() == unasked.state_hash()
