"""Times the same scenes in moonbox and in LÖVE, in turns, and checks that both get them right.

A scene is scenes/NAME.lua, which defines `Result()`, its twin love/NAME.lua, and a row of SCENES.
"""

import functools
import gc
import math
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import drawing
from figures import BenchmarkError, Figure
from moonbox import Sandbox

HERE = Path(__file__).resolve().parent
TICKS = 400
ROUNDS = 3

Range = tuple[float, float]


class Run(NamedTuple):
    ms_per_tick: float
    result: float


class Scene(NamedTuple):
    ratio: float  # to reach
    measure: str  # what its result is
    right: Range  # from physics, not from a run
    right_in_love: Range | None = None
    agreement: float = math.inf  # how far from LÖVE's result ours may be, as a fraction of it
    twin: str | None = None  # where it is another scene's


# Swings start at 11.5 px on average, and a damping of 0.2 shrinks them by exp(−0.2 t / 2).
_SWING = 11.5 * math.exp(-0.1 * (1 + TICKS) / 60)

SCENES = {
    "pile": Scene(0.9, "mean height", (66, 76)),
    # Box2D keeps a skin of up to 0.02 m, which is 0.64 px, between each two of the 20 rows.
    "pyramid": Scene(1.0, "the top's rise", (-4, 1), right_in_love=(-4, 13)),
    "contacts": Scene(0.7, "hits each", (45, 55)),
    "swarm": Scene(1.7, "mean swing", (0.9 * _SWING, 1.1 * _SWING), agreement=0.1),
    "churn": Scene(1.9, "alive", (2000, 2000)),
    "draw": Scene(1.0, "drawn", (5000, 5000)),
    "crowd": Scene(0.8, "mean swing", (0.9 * _SWING, 1.1 * _SWING), agreement=0.1, twin="swarm"),
}


def has_love() -> bool:
    return shutil.which("love") is not None


def race(name: str) -> Figure | str:
    """The ratio of the best times; without LÖVE, a line with our own. Raises BenchmarkError if any run is wrong."""
    scene, engines = SCENES[name], _engines(name)
    rounds = [[run() for run in engines] for _ in range(ROUNDS)]  # in turns, so that a busy spell falls on both
    for runs in rounds:
        check(scene, *(run.result for run in runs))
    ours, *theirs = map(min, zip(*rounds, strict=True))
    if not theirs:
        return f"{name:<10}{ours.ms_per_tick:6.2f} ms a tick   {scene.measure} {ours.result:.4g}"
    (love,) = theirs
    times = f"{ours.ms_per_tick:.2f} ms a tick to {love.ms_per_tick:.2f}"
    results = f"{scene.measure} {ours.result:.4g} and {love.result:.4g}"
    return Figure(name, ours.ms_per_tick / love.ms_per_tick, "× LÖVE", scene.ratio, f"{times}; {results}")


def check(scene: Scene, ours: float, loves: float | None = None) -> None:
    bounds = [("moonbox", ours, scene.right)]
    if loves is not None:
        bounds.append(("LÖVE", loves, scene.right_in_love or scene.right))
    if loves is not None and scene.agreement < math.inf:
        bounds.append(("moonbox, beside LÖVE's,", ours, (loves * (1 - scene.agreement), loves * (1 + scene.agreement))))
    for engine, result, (low, high) in bounds:
        if not low <= result <= high:
            raise BenchmarkError(f"{scene.measure} in {engine} is {result:.4g}, not from {low:.4g} to {high:.4g}")


def _engines(name: str) -> list[Callable[[], Run]]:
    engines: list[Callable[[], Run]]
    if name == "draw":
        engines = [lambda: Run(*drawing.run_moonbox(TICKS)), lambda: Run(*drawing.run_love(TICKS))]
    else:
        engines = [functools.partial(_run_moonbox, name), functools.partial(_run_love, SCENES[name].twin or name)]
    return engines if has_love() else engines[:1]


def _run_moonbox(name: str) -> Run:
    gc.collect()  # or the last round's world may be freed on this one's time
    with Sandbox(HERE / "scenes" / f"{name}.lua") as box:
        box.step()  # untimed in both engines: it finishes building the world
        start = time.perf_counter()
        box.step(TICKS)
        seconds = time.perf_counter() - start
        if box.errors:  # a hook that failed is suspended, which would make the run look fast
            raise box.errors[0]
        return Run(seconds * 1000 / TICKS, box.eval("Result()"))


def _run_love(name: str) -> Run:
    with tempfile.TemporaryDirectory() as runtime_dir:
        love = subprocess.run(
            ["love", str(HERE / "love"), name, str(TICKS)],
            env={"XDG_RUNTIME_DIR": runtime_dir, **os.environ},
            capture_output=True,
            text=True,
        )
    if love.returncode:
        raise BenchmarkError(f"LÖVE exited with status {love.returncode}.\n{love.stderr.strip()}")
    seconds, result = map(float, love.stdout.split()[-2:])
    return Run(seconds * 1000 / TICKS, result)
