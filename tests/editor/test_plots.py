"""Plots, as :export gives them, and :export of other rows."""

import csv
import json

import numpy as np
import pytest

from moonbox import ScriptError

SCENE = """\
Worlds[1]:SetGravity(0, -600)
local ball = CreateEntity(Physics_Circle, { name = "ball", pos = { 0, 500 } }):Spawn()
"""
FALL = 'Tools.Plot("fall", function() return select(2, ball:GetVelocity()) end)\n'


def samples(box, name):
    """By tick, of the first curve."""
    packed = box._simulation.runtime.ask("editor.plots.rows", name, 0, float("inf"))[1]
    return {int(row[0]): row[1] for row in np.frombuffer(packed).reshape(-1, 5)}


def names(box):
    return box._simulation.ask("editor.plots.names")[0]


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_a_plot_has_every_tick_and_is_exported_with_its_time(game):
    game.scene(SCENE + FALL)
    typed = 'local b = Entities.Named("ball")\n:step 2\n:plot b:GetVelocity()\n:step 1\n:export all.csv\n'
    done = game.call("repl", ".", stdin=typed + ":export one.json fall\n:unplot fall\n:plot\n")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "b:GetVelocity()")
    titles, first, _, last = read_csv(game.root / "all.csv")
    assert titles == ["tick", "time", "b:GetVelocity() [1]", "b:GetVelocity() [2]", "fall"]
    assert first[2:4] == ["", ""]
    assert [*map(float, last)] == pytest.approx([3, 0.05, 0, -30, -30])
    assert json.loads((game.root / "one.json").read_text())[0] == pytest.approx(
        {"tick": 1, "time": 1 / 60, "fall": -10}
    )


def test_sampling_changes_neither_the_world_nor_its_hash(game, capsys):
    game.scene(SCENE)
    plain = game.open()
    meddling = 'Tools.Plot("dice", "math.random()") Tools.Plot("push", function() ball:SetPos(1, 1) end)'
    game.scene(SCENE + FALL + meddling + ' Tools.Plot("near", "Query():Near(0, 500, 50):Count()")')
    plotted = game.open()
    for box in (plain, plotted):
        box.step(20)
    assert plotted.state_hash() == plain.state_hash()
    assert samples(plotted, "near")[1] == 1
    assert "SetPos cannot be called from a plot, which only looks" in capsys.readouterr().err


def test_a_reload_adds_edits_and_ends_a_plot_and_doubles_none(game):
    game.scene(SCENE + FALL)
    box = game.open()
    box.step(2)
    game.scene(SCENE + FALL.replace("return", "return -1 *") + 'Tools.Plot("tick", "Sim.Tick()")')
    assert box.reload().ok
    box.step(1)
    assert samples(box, "fall") == pytest.approx({1: -10, 2: -20, 3: 30})
    assert (names(box), samples(box, "tick")) == (["fall", "tick"], {3: 3})
    game.scene(SCENE)
    assert box.reload().ok
    box.step(1)
    assert (names(box), samples(box, "fall")) == ([], {})


def test_going_back_keeps_later_samples_until_a_tick_runs_there(game):
    game.scene(SCENE + FALL)
    box = game.open()
    box.eval('Tools.Plot("typed", "Sim.Tick()") Sim.Step(3) Sim.Save("a.json") Sim.Step(3) Sim.Load("a.json")')
    assert len(samples(box, "fall")) == 6
    box.step(1)
    assert samples(box, "fall") == pytest.approx({1: -10, 2: -20, 3: -30, 4: -40})
    box.eval("Sim.Restart() Sim.Step()")
    assert (samples(box, "typed"), len(samples(box, "fall"))) == ({1: 1}, 1)


def test_plots_and_sliders_follow_history(game):
    game.scene(SCENE + 'Tools.Plot("knob", function() return Tools.Slider("knob", 0, 9, 1) end)')
    box = game.open(history=10)
    box.eval('Sim.Step(2) Tools.MoveSlider("knob", 7) Sim.Step(2)')
    for line in ("Sim.Seek(1)", "Sim.Rerun()"):
        box.eval(line)
        assert samples(box, "knob") == {1: 1, 2: 1, 3: 7, 4: 7}
    box.eval("Sim.Seek(2)")
    box.step(1)
    assert samples(box, "knob") == {1: 1, 2: 1, 3: 1}


def test_a_save_brings_the_plots_of_its_files(game):
    game.scene(SCENE + FALL)
    game.open().eval('Sim.Step(3) Sim.Save("a.json")')
    box = game.open()
    box.eval('Tools.Unplot("fall") Sim.Load("a.json") Sim.Step()')
    assert samples(box, "fall") == pytest.approx({4: -40})


def test_only_the_last_five_minutes_are_kept(game):
    box = game.open()
    box.eval('Tools.Plot("tick", "Sim.Tick()") Sim.Step(18010)')
    assert [*samples(box, "tick")] == [*range(11, 18011)]


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ('"nothing.here"', "has a gap for as long as it fails: attempt to index a nil value"),
        ("function() return 'high' end", 'has a gap for as long as it fails: A plot needs numbers, got "high"'),
        ("function() while true do end end", "is stopped: it takes too long"),
    ],
)
def test_a_failing_plot_is_reported_once_at_its_line(game, source, said):
    game.scene(f'{SCENE}Tools.Plot("bad", {source})')
    done = game.call("run", ".", "--headless", "--ticks", 5)
    assert done.returncode == 0
    assert done.stderr.count("warning") == done.stderr.count(f'main.lua:3: warning: the plot "bad" {said}') == 1


def test_a_bad_plot_is_refused(game):
    box = game.open()
    wrong = {
        'Tools.Plot("y", 3)': "an expression in quotes",
        'Tools.Plot("y", "y = 3")': "needs an expression",
        'for i = 1, 17 do Tools.Plot("p" .. i, "1") end': "16 plots",
    }
    for line, said in wrong.items():
        with pytest.raises(ScriptError, match=said):
            box.eval(line)


def test_any_list_of_rows_is_exported_and_its_text_stays_text(game):
    typed = [
        'local rows = { { who = "=1+1", score = -3 }, { who = "a,\\"b\\"", ["@"] = true } }',
        "rows",
        ":export shown.csv",
        ":export 'a b.json' { { 1, 2 }, { 3 } }",
        ":export values.csv { 5, 6 }",
        ":export no.csv 7",
        ":export no.csv Entity():Spawn()",
        ":plot nothing.here",
        ":unplot nothing",
    ]
    done = game.call("repl", stdin="\n".join(typed))
    assert read_csv(game.root / "shown.csv") == [["'@", "score", "who"], ["", "-3", "'=1+1"], ["true", "", 'a,"b"']]
    assert json.loads((game.root / "a b.json").read_text()) == [{"1": 1, "2": 2}, {"1": 3, "2": None}]
    assert read_csv(game.root / "values.csv") == [["value"], ["5"], ["6"]]
    for said in ("a list of rows, got 7", "from :export, which only looks", "a nil value", "no plot nothing"):
        assert said in done.stderr
    assert not (game.root / "no.csv").exists()


def test_a_setting_that_is_plotted_as_a_field_names_its_getter(game):
    game.scene(SCENE + FALL + 'b = ball Tools.Plot("x", "b.x") Tools.Plot("unset", "b.hp")')
    said = game.call("repl", ".", stdin=":step 2\n:plot b.friction\n:export a.csv fal\n").stderr
    assert said.count("b.x is nil, since x is no field. Use b:GetPos().") == 1
    assert "Use b:GetFriction()." in said
    assert "Did you mean fall?" in said
    assert "unset" not in said
