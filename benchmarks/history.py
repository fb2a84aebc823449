"""What history costs, in CPU time on the race's level, and in memory over an hour."""

import statistics
from collections.abc import Iterator

from figures import BenchmarkError, Row, figure
from growth import cpu_seconds
from memory import FLAT, alone, resident_kilobytes
from moonbox import Sandbox
from race import scene_file

TICKS = 1200
MINUTE = 3600  # ticks


def ticks_of(box: Sandbox) -> list[float]:
    box.step(60)
    return [cpu_seconds(box.step) for _ in range(TICKS)]


def figures() -> Iterator[Row]:
    with scene_file("level") as scene:
        with Sandbox(scene) as box:
            plain = statistics.mean(ticks_of(box))
        with Sandbox(scene, history=60) as box:
            ticks = ticks_of(box)
            seek = cpu_seconds(lambda: [box.call("Sim.Seek", TICKS - turn * 97) for turn in range(10)]) / 10
    hitch = sorted(ticks)[-4]
    yield figure("the level's mean tick with history", statistics.mean(ticks) / plain, "× one without", 1.3)
    yield figure("its fourth worst of 1,200", hitch / plain, "ticks", 8, f"{hitch * 1000:.1f} ms")
    yield figure("a seek", seek / plain, "ticks", 150, f"{seek * 1000:.0f} ms")


def over_an_hour() -> Iterator[Row]:
    early, late = alone(peaks_of_a_shooter, 20, 40, 60)[::2]
    detail = f"at most {early / 1024:.0f} MB in its first 20 minutes, and {late / 1024:.0f} in its last"
    yield figure("memory over an hour of the shooter with history", late / early, "×", FLAT, detail)


def peaks_of_a_shooter(*minutes: int) -> list[float]:
    peaks = []
    with scene_file("shooter") as scene, Sandbox(scene, history=60) as box:
        for start, end in zip((0, *minutes), minutes, strict=False):
            sizes = []
            for _ in range((end - start) * 6):
                box.step(MINUTE // 6)
                sizes.append(resident_kilobytes())
            peaks.append(max(sizes))
        if box.errors or box.eval("History.Range()") != ((minutes[-1] - 1) * MINUTE, minutes[-1] * MINUTE):
            raise BenchmarkError("history did not last")
    return peaks
