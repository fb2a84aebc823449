"""Times reloading: from a save to its effect in the demo, in a crowd, in large projects, and over 1,000 reloads."""

import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from figures import BenchmarkError, Row, figure
from memory import FLAT, alone, resident_kilobytes
from moonbox import Sandbox
from xvfb import MISSING, has_xvfb, xvfb

ROOT = Path(__file__).resolve().parent.parent
BEE = """Bee = class("Bee", Physics_Circle)
Bee.defaults = { radius = 2 }
function Bee:Think() local x = self:GetPos(); self:ApplyForce(%d - x * 1e-6, 0) end
"""
HIVE = "Worlds[1]:SetGravity(0, 0)\nfor i = 1, %d do Bee{ x = i %% 100 * 20, y = i // 100 * 20 }:Spawn() end\n"
WITNESS = '\nfunction Crate:%s() if Seen ~= %d then Seen = %d print("saw " .. Seen) end end\n'

TILES = """for i = 1, 3000 do
  Physics_Rectangle{ x = i %% 100 * 32, y = i // 100 * 32, body_type = "static" }:Spawn()
end
Physics_Circle{ y = 2000, mass = %d }:Spawn()
"""
RANDOM_TILES = TILES.replace("body_type", "shade = math.random(4), body_type")
KIND = """local SPEED = 3
Kind = class("Kind", Physics_Rectangle)
Kind.defaults = { mass = 2, hp = 10 }
function Kind:Think() self.speed = SPEED + %d end
function Kind:Hurt(amount) self.hp = self.hp - amount end
function Kind:OnCollisionBegin() self:Hurt(1) end
"""

SAVES = 20
LONGEST_DEMO = 120  # seconds


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def waits_for(hook: str, flags: list[str], environment: Mapping[str, str]) -> list[float]:
    """Milliseconds from each save of a class of the demo's until the hook that it edited has run."""
    with tempfile.TemporaryDirectory() as scratch:
        for part in ("entities/examples", "scripts"):
            shutil.copytree(ROOT / part, Path(scratch, part))
        command = [sys.executable, "-m", "moonbox", "run", scratch, *flags]
        unused = subprocess.DEVNULL
        with subprocess.Popen(command, stdin=unused, stdout=subprocess.PIPE, stderr=unused, env=environment) as demo:
            alarm = threading.Timer(LONGEST_DEMO, demo.kill)
            alarm.start()
            try:
                time.sleep(3)
                return list(save_again_and_again(Path(scratch, "entities/examples/Crate.lua"), hook, demo))
            finally:
                alarm.cancel()
                demo.terminate()


def save_again_and_again(crate: Path, hook: str, demo: subprocess.Popen[bytes]) -> Iterator[float]:
    assert demo.stdout
    text = crate.read_text(encoding="utf-8")
    for count in range(SAVES):
        start = time.perf_counter()
        crate.write_text(text + WITNESS % (hook, count, count), encoding="utf-8")
        while (line := demo.stdout.readline()).strip() != b"saw %d" % count:
            if not line:
                raise BenchmarkError(f"the demo ended with status {demo.wait()} before a save took effect")
        yield (time.perf_counter() - start) * 1000
        time.sleep(0.3)


def worst_wait(where: str, waits: list[float]) -> Row:
    detail = f"the worst of {len(waits)}; the median is {statistics.median(waits):.0f}"
    return figure(f"from a save to its effect, in the demo, {where}", max(waits), "ms", 100, detail)


def save_to_effect() -> Iterator[Row]:
    yield worst_wait("headless", waits_for("Think", ["--headless"], os.environ))
    if not has_xvfb():
        print(MISSING, file=sys.stderr)
        return
    with xvfb() as server:
        yield worst_wait("window", waits_for("Draw", [], server.environment))


@contextlib.contextmanager
def hive(bees: int) -> Iterator[tuple[Sandbox, Callable[[int], None]]]:
    """A sandbox, and a function that edits one method of its class and reloads."""

    def edit(count: int) -> None:
        bee.write_text(BEE % (count % 2 * 2 - 1))
        if str(report := box.reload()) != "Bee: Think changed":
            raise BenchmarkError(f"the reload went wrong: {report}")

    with tempfile.TemporaryDirectory() as scratch:
        bee = Path(scratch, "entities/Bee.lua")
        bee.parent.mkdir()
        bee.write_text(BEE % 0)
        Path(scratch, "main.lua").write_text(HIVE % bees)
        with Sandbox(scratch) as box:
            box.step()
            yield box, edit


def in_a_crowd() -> Row:
    """What a reload adds to the ticks after it counts too."""
    with hive(10_000) as (box, edit):
        rounds = [
            (milliseconds(partial(edit, count)), milliseconds(box.step), milliseconds(lambda: box.step(10)))
            for count in range(10)
        ]
    reloads, first_ticks, tens = zip(*rounds, strict=True)
    tick = statistics.median(tens) / 10
    reload = statistics.median(reloads) + max(statistics.median(first_ticks) - tick, 0)
    detail = f"{reload:.0f} ms / {tick:.1f}; a run's first, which starts two engines, takes {reloads[0]:.0f}"
    return figure("reloading one method, among 10,000 entities", reload / tick, "ticks", 5, detail)


def costs_of_edit(files: Mapping[str, str], name: str, text: str, is_watched: bool) -> list[float]:
    """Processor time, for saves of one file of a project that has these others. A watcher prepares for each."""
    costs = []
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "entities").mkdir()
        for each, content in {**files, name: text % 1}.items():
            Path(scratch, each).write_text(content)
        with Sandbox(scratch) as box:
            box.step()
            for count in range(2, 8):
                for _ in range(2 * is_watched):
                    box._simulation.ask("reload.stage.prepare")
                Path(scratch, name).write_text(text % count)
                start = time.process_time()
                report = box.reload()
                costs.append((time.process_time() - start) * 1000)
                if not (report.ok and report.changed):
                    raise BenchmarkError(f"the reload went wrong: {report}")
    return costs


def cost_of_edit(title: str, files: Mapping[str, str], name: str, text: str, bar: int) -> Row:
    first, *later = costs_of_edit(files, name, text, is_watched=False)
    watched = costs_of_edit(files, name, text, is_watched=True)[0]
    detail = f"the first takes {watched:.0f} when prepared as in `moonbox run`, else {first:.0f}"
    return figure(title, statistics.median(later), "ms", bar, detail)


def in_large_projects() -> Iterator[Row]:
    yield cost_of_edit("editing a scene's line beside 3,000 tiles", {}, "main.lua", TILES, 360)
    yield cost_of_edit("the same, with tiles that use math.random", {}, "main.lua", RANDOM_TILES, 360)
    others = {f"entities/Kind{n}.lua": KIND.replace("Kind", f"Kind{n}") % 1 for n in range(299)}
    files = others | {"main.lua": "Kind():Spawn()"}
    yield cost_of_edit("editing one class among 300 files", files, "entities/Kind.lua", KIND, 120)


def after_reloads() -> Row:
    """The peak of each hundred, since memory rises and falls between collections."""
    sizes = []
    with hive(200) as (box, edit):
        for count in range(1000):
            edit(count)
            box.step()
            sizes.append(resident_kilobytes() / 1024)
    early, late = max(sizes[:100]), max(sizes[-100:])
    return figure("memory after 1,000 reloads", late / early, "× at 100", FLAT, f"{late:.0f} MB / {early:.0f}")


def figures() -> Iterator[Row]:
    yield in_a_crowd()
    yield from in_large_projects()
    yield from save_to_effect()


def over_many() -> Iterator[Row]:
    yield alone(after_reloads)
