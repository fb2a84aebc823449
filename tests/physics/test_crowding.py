"""Pairs grow as the square of a heap's bodies, so a heap is thinned out before the step that would pair them."""

import re

import pytest

from moonbox import ScriptError

HEAPS = {
    "spawned in one place": "Physics_Circle { sensor = true }:Spawn()",
    "put in one place": "later(Physics_Circle { sensor = true, pos = { i * 40, 0 } }:Spawn(), 'SetPos', 0, 0)",
    "grown": "later(Physics_Circle { sensor = true, radius = 1, pos = { i % 50 * 4, i // 50 * 4 } }:Spawn(), "
    "'SetRadius', 500)",
    "flown together": "Physics_Circle { sensor = true, pos = { i * 40, 0 }, velocity = { -i * 2400, 0 } }:Spawn()",
}


@pytest.mark.parametrize("heap", HEAPS)
def test_a_heap_is_thinned_out_with_an_error_and_the_world_goes_on(game, heap):
    game.scene(f"""
        local function later(body, method, x, y) Timers.After(0.02, function() body[method](body, x, y) end) end
        bystander = Physics_Circle {{ pos = {{ -5000, 0 }}, velocity = {{ 60, 0 }} }}:Spawn()
        for i = 1, 2000 do {HEAPS[heap]} end
    """)
    box = game.open()
    box.step(3)
    assert len(box.errors) == 1
    place = re.search(r"main.lua:4: Too many bodies overlap at \((\S+), (\S+)\)", str(box.errors[0]))
    assert max(abs(float(number)) for number in place.groups()) <= 200
    assert box.eval("Query():Count()") < 700
    assert box.eval("(bystander:GetPos())") == pytest.approx(-4997)


def test_a_dense_pile_and_a_burst_that_does_not_collide_are_left_alone(lua):
    lua("""
        Worlds[1]:SetCollides("spark", "spark", false)
        for i = 0, 4999 do ball(i % 100 * 7, i // 100 * 7, 4) end
        for i = 1, 1000 do ball(-500, 0, 2, { group = "spark", velocity = { i, 0 } }) end
        Sim.Step(2)
        same(Query():Count(), 6000)
    """)


def test_there_is_a_limit_to_worlds(game):
    game.scene("while true do CreateWorld {} end")
    with pytest.raises(ScriptError, match=r"\.lua:1: There may be 4096 worlds at most"):
        game.open()
