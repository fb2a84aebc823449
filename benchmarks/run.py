"""Times the same scenes in moonbox and in LÖVE, and checks that both get them right.

A scene is scenes/NAME.lua, which defines `Result()`, its twin love/NAME.lua, and a row of SCENES.
"""

import argparse
import gc
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from moonbox import Sandbox, ScriptError

HERE = Path(__file__).resolve().parent
TICKS = 400
SECONDS = (1 + TICKS) / 60  # simulated, with the untimed first tick
ROUNDS = 3


class Scene(NamedTuple):
    measure: str  # what the scene's result is
    expected: float  # from physics, not from a run
    tolerance: float  # as a fraction of the value compared with


SCENES = {
    # Swings start at 11.5 px on average, and a damping of 0.2 shrinks them by exp(−0.2 t / 2).
    "swarm": Scene("mean swing", expected=11.5 * math.exp(-0.1 * SECONDS), tolerance=0.1),
}


class Run(NamedTuple):
    ms_per_tick: float
    result: float


class LoveError(Exception):
    """LÖVE could not run a scene."""


def run_moonbox(name: str) -> Run:
    gc.collect()  # or the last round's world may be freed on this one's time
    with Sandbox(HERE / "scenes" / f"{name}.lua") as box:
        box.step()  # untimed in both engines: it finishes building the world
        start = time.perf_counter()
        box.step(TICKS)
        seconds = time.perf_counter() - start
        if box.errors:  # a hook that failed is suspended, which would make the run look fast
            raise box.errors[0]
        return Run(seconds * 1000 / TICKS, box.eval("Result()"))


def run_love(name: str) -> Run:
    with tempfile.TemporaryDirectory() as runtime_dir:
        love = subprocess.run(
            ["love", str(HERE / "love"), name, str(TICKS)],
            env={"XDG_RUNTIME_DIR": runtime_dir, **os.environ},
            capture_output=True,
            text=True,
        )
    if love.returncode:
        raise LoveError(f"LÖVE exited with status {love.returncode}.\n{love.stderr.strip()}")
    seconds, result = map(float, love.stdout.split()[-2:])
    return Run(seconds * 1000 / TICKS, result)


def compare(name: str, with_love: bool) -> bool:
    """Prints a scene's best times, and tells whether every run got it right."""
    engines: dict[str, Callable[[str], Run]] = {"moonbox": run_moonbox}
    if with_love:
        engines["LÖVE"] = run_love
    # In turns, so that a busy spell on the machine falls on both.
    rounds = [{engine: run(name) for engine, run in engines.items()} for _ in range(ROUNDS)]
    best = {engine: min(runs[engine] for runs in rounds) for engine in engines}

    scene = SCENES[name]
    print(f"{name}: {TICKS} ticks, best of {ROUNDS}")
    for engine, run in best.items():
        print(f"  {engine:<8}{run.ms_per_tick:6.2f} ms a tick   {scene.measure} {run.result:.2f}")
    if with_love:
        print(f"  {'ratio':<8}{best['moonbox'].ms_per_tick / best['LÖVE'].ms_per_tick:6.2f}")
    sys.stdout.flush()
    return all(check(name, runs) for runs in rounds)


def check(name: str, runs: dict[str, Run]) -> bool:
    """Holds LÖVE to the expected value, and moonbox to LÖVE, or without it to the expected value."""
    scene = SCENES[name]
    source, reference = "the expected", scene.expected
    for engine, run in reversed(runs.items()):
        if not abs(run.result - reference) <= scene.tolerance * abs(reference):  # NaN fails too
            print(
                f"{name} is wrong in {engine}: {scene.measure} {run.result:.2f} "
                f"is not within {scene.tolerance:.0%} of {source} {reference:.2f}.",
                file=sys.stderr,
            )
            return False
        source, reference = f"{engine}'s", run.result
    return True


def main() -> int:
    known = ", ".join(SCENES)
    parser = argparse.ArgumentParser(description="Times moonbox against LÖVE. Exits 1 if a result is wrong.")
    parser.add_argument("scenes", nargs="*", metavar="scene", help=f"any of: {known} (default: all)")
    names: list[str] = parser.parse_args().scenes or list(SCENES)
    for name in names:
        if name not in SCENES:
            parser.error(f"there is no scene named {name!r}. The scenes are: {known}.")

    with_love = shutil.which("love") is not None
    if not with_love:
        print(
            "There is no `love` on PATH, so moonbox runs alone. "
            "To compare, get LÖVE 11: `apt install love`, or https://love2d.org.",
            file=sys.stderr,
        )
    status = 0
    for name in names:
        try:
            if not compare(name, with_love):
                status = 1
        except (ScriptError, LoveError) as error:
            print(f"{name} failed: {error}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
