"""The selection's path and its ghost, as a frame shows them."""

import numpy as np
import pytest

BALL = """
Ball = class("Ball", Physics_Circle)
Ball.defaults = { radius = 10, mass = 1 }
function Ball:Think()
  if Input.WasPressed("space") then self:SetVelocity(40, 300) print("jump") end
  self:ApplyForce(Input.Axis("leftx") * 100, 0)
end
"""
SCENE = """
Physics_Rectangle { pos = { 0, -50 }, width = 9000, height = 100, body_type = "static" }:Spawn()
it = Ball { pos = { 0, 10 } }:Spawn()
for i = 1, 6 do Physics_Rectangle { pos = { 40 + i, 22 * i }, width = 20, height = 20 }:Spawn() end
"""
WIND = 'Query(Ball):AddForce("30 - vx", "x")'
SPRING = "it:AddComponent(SpringJoint { other_anchor = { -50, 100 } })"
RAIN = "Timers.Every(0.2, function() Physics_Circle { pos = { math.random(-9, 60), 150 }, radius = 6 }:Spawn() end)"
DRAG = 'Tools.Do("grab", 2, it:GetPos()) Tools.Do("pull", -30, 60) Sim.Step(5) Tools.Do("pull", -60, 90)'
PAD = 'Input.SetAxis("leftx", -0.5)'

GOLD, GHOST = (255, 209, 102, 255), (77, 225, 255, 255)
BACK, JUMP, LAST = 20, 51, 130


def played(game, scene="", hand=""):
    """It is in the past, with the ball selected, some ticks before that jumps."""
    game.write("entities/Ball.lua", BALL)
    game.scene(SCENE + scene)
    box = game.open(history=60)
    box.eval('Tools.Do("select", 2) Sim.Step(50) Input.Press("space") Sim.Step(20) Input.Release("space")')
    box.eval(hand)
    box.eval(f"Sim.Step({LAST} - Sim.Tick()) Sim.Seek({BACK})")
    return box


def edit(game, box, old, new, name="entities/Ball.lua"):
    game.edit(name, old, new)
    assert box._simulation.reload().ok


def parts_at(box):
    return box._simulation.ask("history.futures.refresh")[0]


def drawn(box, color):
    box._simulation.ask("editor.questions.status", {"pixel": 1})
    marks = box._simulation.frame().marks
    return marks[(marks["color"] == color).all(1)]


def ghost_end(box):
    marks = drawn(box, GHOST)
    [outline] = marks[marks["geometry"][:, 0] > 0]
    return tuple(outline["pose"][:2])


@pytest.mark.parametrize(("scene", "hand"), [(WIND, PAD), (SPRING + RAIN, DRAG)])
def test_the_ghost_ends_where_a_rerun_does(game, scene, hand):
    box = played(game, scene, hand)
    assert parts_at(box) is None
    edit(game, box, "function Ball:Think", "function Ball:Unused() end\nfunction Ball:Think")
    assert parts_at(box) is None
    assert not len(drawn(box, GHOST))
    edit(game, box, "300", "420")
    assert parts_at(box) == JUMP
    end = ghost_end(box)
    assert box.eval("Sim.Rerun() return it:GetPos()") == pytest.approx(end, abs=1e-4)


def test_asking_changes_nothing(game, capsys):
    ends = []
    for asks in (False, True):
        box = played(game, WIND + SPRING + RAIN, DRAG + PAD)
        edit(game, box, "300", "420")
        before = box.eval("Sim.Hash()")
        capsys.readouterr()
        assert not asks or parts_at(box)
        assert capsys.readouterr() == ("", "")
        assert box.eval("Sim.Hash(), Sim.Tick(), History.Range()") == (before, BACK, 0, LAST)
        ends.append(box.eval(f"Sim.Seek({LAST}) Sim.Step(60) return Sim.Hash()"))
    assert ends[0] == ends[1]


def test_the_path_goes_through_where_it_was_and_has_a_gap_where_it_leapt(game):
    box = played(game, hand="it:SetPos(-900, 200)")
    top = box.eval(f'Query(Ball):During({BACK}, 70):Max("y")')
    parts_at(box)
    x, y, _ = drawn(box, GOLD)["pose"].T
    assert y[x > -100].max() == pytest.approx(top, abs=3)
    assert np.all((x > -100) | (x < -800))


def test_an_edit_that_the_path_already_had_is_no_difference_but_undoing_it_is(game):
    box = played(game)
    edit(game, box, "300", "420")
    box.eval(f"Sim.Seek(30) Sim.Rerun() Sim.Seek({BACK})")
    assert parts_at(box) is None
    edit(game, box, "420", "300")
    assert parts_at(box) == JUMP


def test_an_edit_of_the_scene_has_a_ghost_if_it_is_in_the_way(game):
    box = played(game)
    wall = 'Physics_Rectangle { pos = { 0, 900 }, height = 10, body_type = "static" }:Spawn()\nit = '
    edit(game, box, "it = ", wall, "scripts/main.lua")
    assert parts_at(box) is None
    edit(game, box, "0, 900", "0, 45", "scripts/main.lua")
    assert parts_at(box) > JUMP
    end = ghost_end(box)
    assert box.eval("Sim.Rerun() return it:GetPos()") == pytest.approx(end, abs=1e-4)


def test_an_edit_that_fails_has_the_ghost_of_a_suspended_hook_and_no_error_yet(game):
    box = played(game)
    edit(game, box, "self:SetVelocity", "self:SetSpeedy")
    assert parts_at(box) == JUMP
    end = ghost_end(box)
    assert not box.errors
    assert box.eval("Sim.Rerun() return it:GetPos()") == pytest.approx(end, abs=1e-4)
    assert len(box.errors) == 1
    box.eval(f"Sim.Seek({BACK}) Sim.Rerun()")
    assert [(mark.tick, mark.kind) for mark in box._simulation.history.marks] == [(JUMP, "error")]


@pytest.mark.parametrize("ending", ["self:Remove()", "Sim.Restart()"])
def test_the_ghost_ends_with_its_entity_or_its_scene(game, ending):
    box = played(game)
    edit(game, box, "300) print", "900) print")
    edit(game, box, "  self:ApplyForce", f"  if select(2, self:GetPos()) > 200 then {ending} end\n  self:ApplyForce")
    assert parts_at(box) == JUMP
    assert 200 < ghost_end(box)[1] < 200 + 900 / 60
    assert box.eval("it:IsValid(), Sim.Tick()") == (True, BACK)


def test_the_selection_outlasts_a_visit_to_before_its_birth_and_after_its_death(game):
    box = played(game)
    box.eval('Sim.Step(5) late = Ball():Spawn() Tools.Do("select", 9) Sim.Step(5) late:Remove() Sim.Step(5)')
    for tick, selected in (27, 9), (10, None), (27, 9), (35, None), (27, 9):
        for line in f"Sim.Seek({tick})", "return selected":
            answer = box._simulation.ask("console.console.line", 0, None, "window", line)
        assert bool(answer[0]) == bool(selected)
        assert box._simulation.ask("editor.questions.status", {})[0].get("selected") == selected
        assert parts_at(box) is None


def test_why_lists_the_changes_of_a_nested_field_a_component_and_a_shape(game):
    box = played(game, SPRING + " it.bag = { gems = { 0 } } Timers.After(0.1, function() it.bag.gems[1] = 7 end)")
    ask = box._simulation.ask
    [change], *_ = ask("editor.why.changes", 0, 9, 2, "entity", "bag", "gems", 1)
    assert change == {"tick": 6, "old": "0", "new": "7", "where": "scripts/main.lua:5", "hook": "timer"}

    box.eval(
        'Tools.Do("set", 2, "component 1", "stiffness", 77) Tools.Do("set", 2, "shape 1", "radius", 12) Sim.Step()'
    )
    for part, key, new in ("component 1", "stiffness", "77"), ("shape 1", "radius", "12"):
        [change], *_ = ask("editor.why.changes", 0, 9, 2, part, key)
        assert (change["tick"], change["new"]) == (BACK, new)
    [fields, *_] = ask("editor.questions.sections")[0]
    assert [row["index"] for row in fields["rows"][0]["rows"][0]["rows"]] == [1]
