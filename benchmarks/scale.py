"""How time goes with the number of entities: a query over them, a world asleep, and ten times as many."""

import functools
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path

from figures import BenchmarkError, Row, best_of, figure
from moonbox import Sandbox

HIVE = Path(__file__).resolve().parent / "hive.lua"
BEES = 10_000
WHERE = 'Query():Where("hp > 5 and y > 1980"):Count()'  # half of them


def hive(bees: int, idle: bool = False) -> Sandbox:
    box = Sandbox(HIVE, args={"bees": bees, "idle": idle})
    box.step(90)  # a second of rest puts a body to sleep
    if (asleep := box.eval('Query():Where("sleeping"):Count()')) != bees * idle:
        raise BenchmarkError(f"{asleep:,} of {bees:,} bees sleep")
    return box


def best_times(*actions: Callable[[], object]) -> list[float]:
    """In milliseconds: the best of five rounds of 20 calls, in turns."""
    timers = [functools.partial(timeit.timeit, action, "import gc; gc.enable()", number=20) for action in actions]
    return [seconds * 1000 / 20 for seconds in best_of(5, *timers)]


def waits() -> Iterator[Row]:
    with hive(BEES) as awake, hive(BEES, idle=True) as asleep:
        if (found := awake.eval(WHERE)) != BEES // 2:
            raise BenchmarkError(f"the query found {found:,} of {BEES:,} bees, not half")
        tick, where, rest = best_times(awake.step, functools.partial(awake.eval, WHERE), asleep.step)
    yield figure("a Where over 10,000", where / tick, "ticks", 2, f"{where:.2f} ms; a tick is {tick:.2f}")
    yield figure("a tick when all 10,000 sleep", rest / tick, "ticks", 0.1, f"{rest:.3f} ms")


def growth() -> Iterator[Row]:
    with hive(2000) as few, hive(20_000) as many:
        small, large = best_times(few.step, many.step)
    detail = f"{small / 2:.2f} µs, then {large / 20:.2f}"
    yield figure("time for each entity, from 2,000 to 20,000", large / small / 10, "×", 1.5, detail)
