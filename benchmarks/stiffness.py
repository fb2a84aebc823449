"""Builds the same jointed machines in moonbox and in LÖVE, and measures how far each engine's joints give."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from figures import BenchmarkError, Row
from moonbox import Sandbox
from race import HERE, has_love

COLUMNS = ("machine", "error", "moonbox", "LÖVE")

# Each scene of joints/scenes.lua: what it is, and what is measured.
SCENES = {
    "cantilever": ("four welded boxes stand out from a wall", "the tip's sag, px"),
    "thin_welds": ("the same of eight thin bars", "the tip's sag, px"),
    "pole": ("a leaning pole of six locked hinges", "the tip's sway, px"),
    "chain": ("a chain of 30 links swings from level", "the widest gap, px"),
    "rod": ("a double pendulum of rods, with a heavy end", "stretch, px"),
    "rope": ("the same of ropes", "stretch, px"),
    "slider": ("a slider with a heavy load to one side", "off its axis, px"),
    "wheel": ("a wheel with a heavy load swinging from it", "off its axis, px"),
    "gear": ("a heavy lever swings, geared 1 to 5", "slip, degrees"),
    "pulley": ("two heavy loads swing from a pulley", "stretch, px"),
}


def figures() -> Iterator[Row]:
    """The goal is missed where moonbox is the looser."""
    for name, words in SCENES.items():
        ours, theirs = f"{_in_moonbox(name):.2f}", f"{_in_love(name):.2f}" if has_love() else ""
        yield Row((*words, ours, theirs), float(ours) > float(theirs or "inf"))


def _source(engine: str) -> str:
    return "".join((HERE / f"joints/{part}.lua").read_text(encoding="utf-8") for part in (engine, "scenes"))


def _in_moonbox(name: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        scene = Path(folder, "joints.lua")
        scene.write_text(_source("moonbox"), encoding="utf-8")
        with Sandbox(scene) as box:
            worst = box.eval(f"worst_error({name!r})")
            if box.errors:  # a body that flew off is removed, which would make its joint look tight
                raise box.errors[0]
            return float(worst)


def _in_love(name: str) -> float:
    with tempfile.TemporaryDirectory() as game:
        shutil.copy(HERE / "love/conf.lua", game)
        Path(game, "main.lua").write_text(_source("love"), encoding="utf-8")
        environment = {"XDG_RUNTIME_DIR": game, **os.environ}
        done = subprocess.run(["love", game, name], env=environment, capture_output=True, text=True)
    if done.returncode:
        raise BenchmarkError(f"LÖVE exited with status {done.returncode}.\n{done.stderr.strip()}")
    return float(done.stdout.split()[-1])
