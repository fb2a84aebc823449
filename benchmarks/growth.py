"""Looks for cliffs: each figure is a CPU time at ten times the size, over the time at the size."""

import contextlib
import functools
import gc
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from figures import Row, best_of, figure
from moonbox import Sandbox

TILES = """Worlds[1]:SetGravity(0, 0) Tiles = {}
for i = 0, %d - 1 do
  Tiles[i] = Physics_Rectangle { pos = { i %% 300 * 32, -(i // 300) * 32 }, body_type = "static" }:Spawn()
end
Physics_Circle { pos = { 0, 500 }, radius = 4, velocity = { 600, 0 } }:Spawn()"""
COG = """local count, points = %d, {}
for i = 1, count do
  local angle, radius = i / count * 2 * math.pi, 900 + i %% 2 * 100
  points[i] = { radius * math.cos(angle), radius * math.sin(angle) }
end
Physics_Polygon { points = points, body_type = "static" }:Spawn()"""
CIRCLES = "for i = 0, %d - 1 do Physics_Circle { pos = { i %% 100 * 31, i // 100 * 31 } }:Spawn() end"
COMPONENTS = "local entity = Entity():Spawn() for _ = 1, %d do entity:AddComponent(Component()) end"
ROUNDS = 7


def cpu_seconds(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    return time.process_time() - start


@contextlib.contextmanager
def scene_of(code: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        scene = Path(folder, "main.lua")
        scene.write_text(code, encoding="utf-8")
        gc.collect()
        yield scene


def tick_after_each(box: Sandbox, lines: Iterable[str]) -> None:
    for line in lines:
        box.eval(line)
        box.step()


def among_tiles(line: str, count: int) -> float:
    with scene_of(TILES % count) as scene, Sandbox(scene) as box:
        box.step(3)
        return cpu_seconds(lambda: tick_after_each(box, (line % turn for turn in range(100))))


def first_tick_of_a_cog(count: int) -> float:
    with scene_of("") as scene, Sandbox(scene) as box:
        return cpu_seconds(lambda: tick_after_each(box, [COG % count]))


def closing(count: int) -> float:
    with scene_of(CIRCLES % count) as scene:
        boxes = [Sandbox(scene)]  # the only reference, so that freeing it is timed too
        boxes[0].step()
        return cpu_seconds(lambda: boxes.pop().close()) + cpu_seconds(gc.collect)


def adding_components(count: int) -> float:
    with scene_of("") as scene, Sandbox(scene) as box:
        return cpu_seconds(lambda: box.eval(COMPONENTS % count))


# What is timed, with {} for its sizes; the measure; the smaller size; the goal.
COSTS: tuple[tuple[str, Callable[[int], float], int, float], ...] = (
    ("a tick among {} static tiles", functools.partial(among_tiles, "local _ = %d"), 1000, 1.5),
    ("digging one of {} tiles", functools.partial(among_tiles, "Tiles[%d]:Remove()"), 1000, 2),
    ("a concave polygon of {} corners", first_tick_of_a_cog, 200, 15),
    ("closing a world of {} bodies", closing, 1000, 15),
    ("adding {} components", adding_components, 100, 15),
)


def figures() -> Iterator[Row]:
    for what, measure, size, goal in COSTS:
        large, small = best_of(ROUNDS, functools.partial(measure, size * 10), functools.partial(measure, size))
        yield figure(f"{what.format(f'{size * 10:,}')}, against {size:,}", large / small, "×", goal)
