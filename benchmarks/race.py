"""Times the same scenes in moonbox and in LÖVE, in turns, and checks that both get them right.

A scene is moonbox/NAME.lua, which defines `check()`, its twin love/NAME.lua, and an entry in goals.toml.
"""

import contextlib
import gc
import os
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from figures import BenchmarkError, Row
from moonbox import Sandbox
from xvfb import xvfb

HERE = Path(__file__).resolve().parent
GOALS = tomllib.loads((HERE / "goals.toml").read_text(encoding="utf-8"))
COLUMNS = ("scene", "what", "moonbox, ms", "LÖVE, ms", "ratio", "goal")
TICKS, FRAMES, ROUNDS = 400, 150, 3
DOT = (255, 153, 51)  # the colour of the draw scene's sprite


class Run(NamedTuple):
    ms_per_tick: float
    result: float


def has_love() -> bool:
    return shutil.which("love") is not None


def race(name: str) -> Iterator[Row]:
    """The best time of each, and their ratio. Raises BenchmarkError if any run is wrong."""
    goal, ours, theirs = GOALS[name], [], []
    for _ in range(ROUNDS):  # in turns, so that a busy spell falls on both
        ours.append(_checked("moonbox", _run_window() if name == "draw" else _run_moonbox(name), goal["result"]))
        if has_love():
            theirs.append(_checked("LÖVE", _run_love(name), goal.get("result_in_love", goal["result"])))
    times = [f"{min(each):#.3g}" if each else "" for each in (ours, theirs)]
    ratio = float(times[0]) / float(times[1]) if theirs else 0
    yield Row((name, goal["what"], *times, f"{ratio:.2f}" if theirs else "", str(goal["ratio"])), ratio > goal["ratio"])


@contextlib.contextmanager
def scene_file(name: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        scene = Path(folder, f"{name}.lua")
        scene.write_text(_source("moonbox/common") + _source(f"moonbox/{name}"), encoding="utf-8")
        yield scene


def _source(name: str) -> str:
    return (HERE / f"{name}.lua").read_text(encoding="utf-8")


def _checked(engine: str, run: Run, right: list[float]) -> float:
    low, high = right
    if not low <= run.result <= high:
        raise BenchmarkError(f"the result in {engine} is {run.result:.4g}, not from {low:.4g} to {high:.4g}")
    return run.ms_per_tick


def _run_moonbox(name: str) -> Run:
    gc.collect()  # or the last round's world may be freed on this one's time
    with scene_file(name) as scene, Sandbox(scene) as box:
        box.step()  # untimed in both engines: it finishes building the world
        start = time.process_time()
        box.step(TICKS)
        seconds = time.process_time() - start
        if box.errors:  # a hook that failed is suspended, which would make the run look fast
            raise box.errors[0]
        return Run(seconds * 1000 / TICKS, box.eval("check()"))


def in_window(name: str, frames: int = FRAMES) -> tuple[float, float, Image.Image]:
    """The ms of a frame, by the clock and of CPU time, and the last one. A short run is taken off, for the start."""
    with scene_file(name) as scene, xvfb() as server:
        Image.new("RGB", (8, 8), DOT).save(scene.with_name("dot.png"))
        screenshot, seconds, cpu = scene.with_name("last.png"), [], []
        command = [sys.executable, "-m", "moonbox", "run", str(scene), "--fast", "--screenshot", str(screenshot)]
        for ticks in (10, 10 + frames):
            start, before = time.perf_counter(), _cpu_of_children()
            _output("moonbox", [*command, "--ticks", str(ticks)], server.environment)
            seconds.append(time.perf_counter() - start)
            cpu.append(_cpu_of_children() - before)
        with Image.open(screenshot) as image:
            return (seconds[1] - seconds[0]) * 1000 / frames, (cpu[1] - cpu[0]) * 1000 / frames, image.convert("RGB")


def _cpu_of_children() -> float:
    return os.times().children_user + os.times().children_system


def _run_window() -> Run:
    """The result is how many sprites show."""
    ms, _, pixels = in_window("draw")
    centres = ((int(10 + i % 100 * 12.6), pixels.height - 10 - i // 100 * 14) for i in range(5000))  # as in the scene
    return Run(ms, sum(pixels.getpixel(centre) == DOT for centre in centres))


def _run_love(name: str) -> Run:
    with tempfile.TemporaryDirectory() as game:
        shutil.copy(HERE / "love/conf.lua", game)
        main = f"{_source('love/common')}function scene()\n{_source(f'love/{name}')}end\n"
        Path(game, "main.lua").write_text(main, encoding="utf-8")
        if name == "draw":
            with xvfb() as server:
                said = _output("LÖVE", ["love", game, str(FRAMES), "draw"], server.environment)
        else:
            said = _output("LÖVE", ["love", game, str(TICKS)], {"XDG_RUNTIME_DIR": game, **os.environ})
    return Run(*map(float, said.split()[-2:]))


def _output(engine: str, command: list[str], environment: Mapping[str, str]) -> str:
    done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise BenchmarkError(f"{engine} exited with status {done.returncode}.\n{done.stderr.strip()}")
    return done.stdout
