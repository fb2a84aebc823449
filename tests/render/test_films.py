import numpy as np
import pytest
from PIL import Image, ImageSequence

from moonbox.render.film import save_film
from moonbox.sim.filming import Filming

FALLING = 'Physics_Circle { pos = { 640, 700 }, radius = 40, color = "#ff0000" }:Spawn()'


def read(path):
    """Its pictures, and its length in milliseconds."""
    with Image.open(path) as film:
        frames = [(np.array(each.convert("RGB")), each.info["duration"]) for each in ImageSequence.Iterator(film)]
        assert film.info["loop"] == 0
    return [picture for picture, _ in frames], sum(length for _, length in frames)


@pytest.mark.parametrize("name", ["a.gif", "a.webp"])
def test_every_frame_comes_back(tmp_path, name):
    pictures = np.full((6, 21, 33, 3), (20, 30, 40), np.uint8)
    for picture, place in zip(pictures, (1, 4, 4, 9, 18, 0), strict=True):
        picture[place : place + 3, place : place + 5] = (255, 10 * place, 0)
    save_film(map(Image.fromarray, pictures), tmp_path / name)
    frames, milliseconds = read(tmp_path / name)
    assert (np.array_equal(frames, pictures), milliseconds) == (True, 200)


def test_a_run_is_filmed_at_the_right_speed_and_is_the_same_run(game, gl):
    game.scene(FALLING)
    words = "run", "--headless", "--ticks", 30, "--eval", "Sim.Hash()"
    assert game.call(*words, "--film", "run.webp").stdout == game.call(*words).stdout
    frames, milliseconds = read(game.root / "run.webp")
    first, last = (np.flatnonzero(frame[:, 320, 0] == 255)[-1] for frame in (frames[0], frames[-1]))
    assert (len(frames), milliseconds, last > first + 20) == (15, 500, True)


def test_the_repl_films_a_paused_or_a_running_world(game, gl):
    game.scene(FALLING)
    lines = ':film "a b.gif" 0.2\nSim.Tick()\n:film c.mp4 1\n:film c.gif\n:film c.gif 0\n:resume\n:film c.gif 0.1\n'
    done = game.call("repl", ".", stdin=lines)
    assert done.stdout.splitlines() == ["Wrote 0.2 s to a b.gif.", "12", "Wrote 0.1 s to c.gif."]
    assert (done.stderr.count(":film run.gif 5"), ".gif or a .webp" in done.stderr) == (2, True)
    assert [read(game.root / name)[1] for name in ("a b.gif", "c.gif")] == [200, 100]


def test_a_film_is_saved_if_the_run_ends_first(game, gl):
    with game.open() as box:
        Filming(box._simulation, game.root / "short.gif", ticks=600)
        box.step(6)
    assert read(game.root / "short.gif")[1] == 100
