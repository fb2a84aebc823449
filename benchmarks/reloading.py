"""Times reloading: from a save to its effect in the demo, in a crowd, and over 1,000 reloads."""

import gc
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from moonbox import Sandbox

ROOT = Path(__file__).resolve().parent.parent
BEE = """Bee = class("Bee", Physics_Circle)
Bee.defaults = { radius = 2 }
function Bee:Think() local x = self:GetPos(); self:ApplyForce(%d - x * 1e-6, 0) end
"""
HIVE = "Worlds[1]:SetGravity(0, 0)\nfor i = 1, %d do Bee{ x = i %% 100 * 20, y = i // 100 * 20 }:Spawn() end\n"
WITNESS = '\nfunction Crate:OnReload() print("saw %d") end\n'


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def save_to_effect(folder: Path) -> None:
    for part in ("entities/examples", "scripts"):
        shutil.copytree(ROOT / part, folder / part)
    crate = folder / "entities/examples/Crate.lua"
    text = crate.read_text(encoding="utf-8")
    command = [sys.executable, "-m", "moonbox", "run", str(folder), "--headless"]
    pipes = subprocess.DEVNULL, subprocess.PIPE
    with subprocess.Popen(command, stdin=pipes[0], stderr=pipes[0], stdout=pipes[1], text=True) as demo:
        assert demo.stdout
        time.sleep(3)
        waits = []
        for count in range(20):
            start = time.perf_counter()
            crate.write_text(text + WITNESS % count, encoding="utf-8")
            while demo.stdout.readline() not in (f"saw {count}\n", ""):
                pass
            waits.append((time.perf_counter() - start) * 1000)
            time.sleep(0.3)
        demo.terminate()
    print(f"from saving a class to its effect, in the demo: {statistics.median(waits):.0f} ms, worst {max(waits):.0f}")


def hive(folder: Path, bees: int) -> tuple[Sandbox, Callable[[int], None]]:
    """A sandbox, and a function that edits one method of its class and reloads."""
    (folder / "entities").mkdir(parents=True)
    (folder / "main.lua").write_text(HIVE % bees)
    (folder / "entities/Bee.lua").write_text(BEE % 0)
    box = Sandbox(folder)
    box.step()

    def edit(count: int) -> None:
        (folder / "entities/Bee.lua").write_text(BEE % (count % 2 * 2 - 1))
        if str(report := box.reload()) != "Bee: Think changed":
            raise SystemExit(f"The reload went wrong: {report}")

    return box, edit


def tick_time(box: Sandbox) -> float:
    return min(milliseconds(lambda: box.step(10)) for _ in range(10)) / 10


def in_a_crowd(folder: Path) -> None:
    box, edit = hive(folder, 10_000)
    counts = iter(range(5))
    reload = min(milliseconds(lambda: edit(next(counts))) for _ in range(5))
    print(f"one method, among 10,000 thinking entities: {reload:.0f} ms, {reload / tick_time(box):.1f} ticks' time")


def over_many(folder: Path) -> None:
    box, edit = hive(folder, 200)
    for count in range(1, 1001):
        edit(count)
        box.step()
        if count in (100, 1000):
            gc.collect()
            kilobytes = box.eval("collectgarbage(); return collectgarbage('count')")
            sizes = f"Lua {kilobytes:,.0f} KB, Python {sys.getallocatedblocks():,} blocks"
            print(f"after {count:,} reloads: {sizes}, {tick_time(box):.2f} ms a tick")


if __name__ == "__main__":
    for measure in (save_to_effect, in_a_crowd, over_many):
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch))
