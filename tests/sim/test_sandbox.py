import gc
import subprocess
import sys
import weakref

import pytest
from PIL import Image

from moonbox import Sandbox, ScriptError
from support.game import environment


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("1 + 1", 2),
        ("local a = 1", None),
        ("1, nil, 'a'", (1, None, "a")),
        ("{}", []),
        ("{ 1.5, { a = false } }", [1.5, {"a": False}]),
        ("{ [1] = 'a', [3] = 'c' }", {1: "a", 3: "c"}),
        ("'\\255'", "\ufffd"),
        ("Body", "class Body"),
    ],
)
def test_eval_gives_python_values(lua, code, value):
    assert lua(code) == value


def test_an_entity_is_its_row(lua):
    row = lua("Body{ name = 'a', pos = { 1, 2 }, angle = 3, velocity = { 4, 5 }, mass = 6 }")
    columns = ["id", "class", "name", "x", "y", "angle", "vx", "vy", "mass", "world"]
    assert row == dict(zip(columns, [1, "Body", "a", 1, 2, 3, 4, 5, 6, 1], strict=True))


def test_a_table_may_hold_itself_and_one_too_deep_is_an_error(game):
    box = game.open()
    loop = box.eval("local t = {}; t.me = t; return t")
    assert loop["me"] is loop
    with pytest.raises(ScriptError, match="deep"):
        box.eval("local t = {}; for _ = 1, 1e5 do t = { t } end; return t")


def test_sandboxes_are_separate_and_take_args(game):
    first, second = game.open(args={"n": 1, "list": ["é", {"a": True}]}), game.open()
    first.eval("shared = 1; ball(0, 0, 1); function string.extra() end")
    first.step(5)
    assert first.eval("Sim.Args") == {"n": 1, "list": ["é", {"a": True}]}
    assert second.eval("shared, Entities.Count(), Sim.Tick(), ('').extra") == (None, 0, 0, None)


def test_wrong_calls_are_python_errors(game):
    with pytest.raises(FileNotFoundError, match=r"Did you mean main\.lua"):
        Sandbox(game.root / "scripts/mian.lua")
    with Sandbox(game.root) as box, pytest.raises(ValueError, match="negative"):
        box.step(-1)
    with pytest.raises(ValueError, match="closed"):
        box.step()


def test_simulating_imports_no_graphics():
    code = "import moonbox, sys; moonbox.Sandbox().step(); assert not {'pyglet', 'PIL'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, env=environment())


def test_a_screenshot_shows_shapes_colours_layers_and_changes(game, gl):
    game.scene("""
        front = Physics_Rectangle{ pos = { 100, 620 }, color = "#ff0000", layer = 1, body_type = "static" }:Spawn()
        back = Physics_Circle{ pos = { 100, 620 }, radius = 60, color = { 0, 0, 255 }, body_type = "static" }:Spawn()
        Physics_Circle{ pos = { 300, 620 } }
    """)
    box = game.open()

    def pixel_after(code, x=100):
        box.eval(code)
        box.screenshot(game.root / "shot.png")
        return Image.open(game.root / "shot.png").getpixel((x, 100))

    background = pixel_after("", x=900)
    assert pixel_after("", x=300) == background
    assert pixel_after("") == (255, 0, 0)
    assert pixel_after("front:SetAlpha(51)") == pytest.approx((51, 0, 204), abs=1)
    assert pixel_after("front:SetLayer(-1)") == (0, 0, 255)
    assert pixel_after("front:Remove(); back:SetVisible(false)") == background


def test_sandboxes_that_were_dropped_are_collected(game):
    game.scene("Body():Spawn()")
    box = Sandbox(game.root)
    box.step()
    parts = [weakref.ref(part) for part in (box, box._simulation, box._simulation.physics, box._simulation.runtime)]
    del box
    gc.collect()
    assert [part() for part in parts] == [None] * 4
