"""Arrays, tracks, resets, snapshots and pictures."""

import io
import pickle

import numpy as np
import pytest
from PIL import Image

from moonbox import Sandbox, ScriptError
from moonbox.render import RenderError

BALLS = """
for i = 1, 3 do
  Physics_Circle { pos = { 100 * i, 0 }, velocity = { 60 * i, 0 }, mass = 2, gravity_scale = 0, hp = i < 3 and i or nil,
    odd = i % 2 == 1, mixed = ({ 1, "two", { 3 } })[i] }:Spawn()
end
"""

BUSY = """
require "counter".n = require "counter".n + 1
Physics_Rectangle { pos = { 0, -20 }, width = 2000, height = 40, body_type = "static" }:Spawn()
for i = 1, Sim.Args.count or 3 do Crate { pos = { math.random(40), 50 * i } }:Spawn() end
Timers.Every(0.1, function() Crate { pos = { Input.IsDown("a") and 90 or 0, 300 } }:Spawn() end)
seen = { left_over, Sim.Persist.runs, Sim.Args.old, Sim.IsPaused() }
"""


@pytest.fixture
def busy(game):
    game.write("entities/Crate.lua", 'Crate = class("Crate", Physics_Rectangle)')
    game.write("counter.lua", "return { n = 0 }")
    game.scene(BUSY)
    return game


def test_columns_keep_their_names_their_order_and_their_types(game):
    game.scene(BALLS)
    box = game.open()
    [row] = box.query(select=["id", {"z": "x", "energy": "mass * speed ^ 2 / 2"}], limit=1)
    assert list(row.items()) == [("id", 1), ("z", 100), ("energy", 3600)]
    arrays = box.arrays(select=["id", "hp", "odd", "class", "mixed"])
    assert [column.dtype.kind for column in arrays.values()] == list("ifbUO")
    np.testing.assert_array_equal(arrays["hp"], [1, 2, np.nan])
    assert arrays["mixed"].tolist() == [1, "two", [3]]
    assert box.arrays(where="false", select="x")["x"].shape == (0,)


def test_a_track_samples_after_each_nth_tick_and_runs_them_all(game):
    game.scene(BALLS + "Timers.After(0.25, function() Entities.Get(2):Remove() end)")
    box = game.open()
    track = box.track(25, where="id < 3", select=["x"], every=10)
    assert (list(track), track["tick"].tolist(), track["id"].tolist()) == (["tick", "id", "x"], [10, 10, 20], [1, 2, 1])
    assert track["x"] == pytest.approx([110, 220, 120])
    with pytest.raises(ScriptError):
        box.track(5, select="x +")
    with pytest.raises(ValueError, match="every"):
        box.track(5, every=0)
    with pytest.raises(ValueError, match="its own tick"):
        box.track(5, select={"tick": "x"})
    assert box.track(0, select="x")["x"].shape == (0,)
    assert box.eval("Sim.Tick()") == 25


def test_a_track_knows_the_time_as_a_question_about_the_past_does(game):
    game.scene(BALLS)
    box = game.open(history=10)
    asked = {"where": "id == 1 and time > 0.5", "select": {"t": "time", "ms": "time * 1000"}}
    track = box.track(60, every=15, **asked)
    assert (track["t"].tolist(), track["ms"].tolist()) == ([0.75, 1], [750, 1000])
    assert box.query(during=(45, 45), **asked) == [{"tick": 45, "t": 0.75, "ms": 750}]
    assert box.query(**asked) == []


def test_a_reset_is_a_new_sandbox_whatever_went_before(busy):
    with Sandbox(busy.root, args={"old": 1}) as box, Sandbox(busy.root, seed=7, args={"count": 5}) as fresh:
        first = box.state_hash()
        box.eval("""left_over, Sim.Persist.runs, Crate.hp, string.extra = 1, 2, 3, 4
            Input.Press("a") Worlds[1]:SetGravity(5, 5) Timers.After(0, error) Sim.Step(40) Sim.Pause()
            Entities.Get(2):ApplyForce(1e5, 0)""")
        box.reset(seed=7, args={"count": 5})
        assert box.errors == []
        for _ in range(3):
            assert box.state_hash() == fresh.state_hash()
            box.step(30)
            fresh.step(30)
        box.eval("Sim.Restart()")
        fresh.eval("Sim.Restart()")
        assert box.state_hash() == fresh.state_hash()
        box.reset()
        assert box.state_hash() == first


def test_a_reset_reads_the_files_again_and_recovers_from_a_bad_one(busy):
    box = busy.open()
    busy.scene("Crate():Spawn()\nerror('no')")
    with pytest.raises(ScriptError, match=r"main\.lua:2: no"):
        box.reset()
    assert box.query() == []
    busy.scene("Crate():Spawn()")
    box.reset()
    box.eval("Sim.Step(5) Sim.Stop()")
    assert box.query(select=["class", "y"]) == [{"class": "Crate", "y": 0}]


def test_a_snapshot_comes_back_any_number_of_times_and_through_pickle(busy):
    box, other = busy.open(), busy.open(seed=1)
    box.step(30)
    crate, kept, then = box.entity(2), box.snapshot(), box.state_hash()
    crate.Remove()
    futures = set()
    for each, snapshot in [(box, kept), (box, kept), (other, pickle.loads(pickle.dumps(kept)))]:
        each.restore(snapshot)
        assert each.state_hash() == then
        each.step(30)
        futures.add(each.state_hash())
    assert len(futures) == 1
    assert crate.IsValid()
    with pytest.raises(TypeError, match="use load"):
        box.restore("save.json")


def test_pictures_come_as_arrays_for_notebooks_and_as_films(game, gl):
    game.scene('Physics_Circle { pos = { 320, 540 }, radius = 90, color = "#ff0000" }:Spawn()')
    box = game.open()
    picture = box.render(size=(64, 36))
    assert (picture.shape, picture.dtype, picture[9, 16].tolist()) == ((36, 64, 3), np.uint8, [255, 0, 0])
    assert Image.open(io.BytesIO(box._repr_png_())).getpixel((160, 90)) == (255, 0, 0)
    with pytest.raises(ValueError, match="size"):
        box.render(size=(0, 10))
    with pytest.raises(RenderError, match="gif"):
        box.film(game.root / "run.mp4", ticks=30)
    for name in ("run.gif", "run.webp"):
        box.reset()
        box.film(game.root / name, ticks=30, size=(64, 36))
        milliseconds = 0
        with Image.open(game.root / name) as film:
            for frame in range(film.n_frames):
                film.seek(frame)
                film.load()
                milliseconds += film.info["duration"]
        assert milliseconds == 500


def test_a_track_may_name_its_ticks_and_a_wrong_argument_is_named(game):
    game.scene(BALLS)
    box = game.open()
    assert box.track(2, where="hp == 1", select=["tick", "x"])["tick"].tolist() == [1, 2]
    for mistake, words in [
        (lambda: box.step(0.5 * 60), "ticks needs a whole number, got 30.0"),
        (lambda: box.track("Crate", 3), "ticks needs a whole number"),
        (lambda: box.reset(seed="a"), "seed needs a whole number"),
        (lambda: box.until(lambda: True), "needs a Lua expression"),
        (lambda: pickle.dumps(box), "snapshot"),
    ]:
        with pytest.raises(TypeError, match=words):
            mistake()
