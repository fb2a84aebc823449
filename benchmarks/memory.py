"""How much memory the whole process takes, as Linux counts it. Each measure has a new process to itself."""

import mmap
import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

from figures import BenchmarkError, Row, figure
from moonbox import Sandbox
from race import scene_file
from scale import BEES, HIVE

T = TypeVar("T")

STATUS = Path("/proc/self/statm")
FLAT = 1.05  # what an allocator's own comings and goings amount to


def resident_kilobytes() -> float:
    if not STATUS.exists():
        raise BenchmarkError("memory is measured on Linux only")
    return int(STATUS.read_text().split()[1]) * mmap.PAGESIZE / 1024


def of_an_entity(in_scene: int, in_play: int) -> float:
    with Sandbox(HIVE, args={"bees": 1}) as warm:  # so that what any world needs is not counted
        warm.step()
        before = resident_kilobytes()
        with Sandbox(HIVE, args={"bees": in_scene}) as box:
            for _ in range(100):
                box.eval(f"Hatch({in_play // 100})")
                box.step()
            return (resident_kilobytes() - before) / (in_scene + in_play)


def figures() -> Iterator[Row]:
    yield figure("memory for an entity that the scene made, of 10,000", alone(of_an_entity, BEES, 0), "KB", 5)
    yield figure("memory for an entity made in play, of 10,000", alone(of_an_entity, 0, BEES), "KB", 5)


def over_many_ticks() -> Iterator[Row]:
    early, late = alone(after_churn, 5000, 100_000)
    detail = f"{early / 1024:.1f} MB at tick 5,000, then {late / 1024:.1f}"
    yield figure("memory over 100,000 ticks of churn", late / early, "×", FLAT, detail)


def after_churn(*ticks: int) -> list[float]:
    sizes = []
    with scene_file("churn") as scene, Sandbox(scene) as box:
        for tick in ticks:
            box.step(tick - box.eval("Sim.Tick()"))
            sizes.append(resident_kilobytes())
        if box.errors or box.eval("check()") != 2000:
            raise BenchmarkError("the churn did not last")
    return sizes


def alone(measure: Callable[..., T], *arguments: int) -> T:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(measure, *arguments).result()
