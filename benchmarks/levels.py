"""What a Tilemap costs, in CPU time: to load, to take an edit, and in a tick."""

import contextlib
import math
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path

from PIL import Image

from figures import BenchmarkError, Row, best_of, figure
from growth import cpu_seconds, scene_of, tick_after_each
from moonbox import Sandbox

MAP = """<map orientation="orthogonal" width="{0}" height="{1}" tilewidth="32" tileheight="32">
<tileset firstgid="1" tilewidth="32" tileheight="32"><image source="tiles.png"/></tileset>
<layer name="Ground" width="{0}" height="{1}"><data encoding="csv">{2}</data></layer></map>"""
SCENE = """map = Tilemap { file = "level.tmx", solid = "Ground" }:Spawn()
local _, top = map:ToWorld(1, select(2, map:GetMapSize()) + 1)
for i = 1, 20 do Physics_Character { pos = { 40 * i, top } }:Spawn() end
Worlds[1]:SetSleeping(false)"""
LARGE, SMALL = (300, 100), (30, 10)
RUNS = 7


def write_map(folder: Path, columns: int, rows: int, edit: int = 0) -> None:
    """Rock of four kinds, with winding caves below its top two rows."""
    cells = [
        1 + (x * 7 + y * 3) % 4 if y < 2 or math.sin(x / 5 + 2 * math.sin(y / 4)) < 0.7 else 0
        for y in range(rows)
        for x in range(columns)
    ]
    cells[-1 - edit] = int(not cells[-1 - edit])
    (folder / "level.tmx").write_text(MAP.format(columns, rows, ",".join(map(str, cells))), encoding="utf-8")


@contextlib.contextmanager
def level(size: tuple[int, int]) -> Iterator[Path]:
    with scene_of(SCENE) as scene:
        Image.new("RGB", (128, 32), "grey").save(scene.parent / "tiles.png")
        write_map(scene.parent, *size)
        yield scene


def loading() -> float:
    with level(LARGE) as scene:
        scene.write_text("", encoding="utf-8")
        with Sandbox(scene) as box:
            return cpu_seconds(lambda: tick_after_each(box, [SCENE]))


def editing() -> Iterator[float]:
    with level(LARGE) as scene, Sandbox(scene) as box:
        for edit in range(1, RUNS + 1):
            write_map(scene.parent, *LARGE, edit)
            yield cpu_seconds(box.reload) + cpu_seconds(box.step)
            if box.reload().changed or box.errors:
                raise BenchmarkError("the map did not take its edit")


@contextlib.contextmanager
def in_play(size: tuple[int, int], line: str) -> Iterator[Callable[[], float]]:
    with level(size) as scene, Sandbox(scene) as box:
        box.step(30)
        yield lambda: cpu_seconds(lambda: box.eval(f"for i = 1, 200 do {line} Sim.Step() end"))


def waits() -> Iterator[Row]:
    yield figure(
        "loading a 300×100 map, and a tick", 1000 * statistics.median(loading() for _ in range(RUNS)), "ms", 210
    )
    yield figure("taking an edit of that map, and a tick", 1000 * statistics.median(editing()), "ms", 410)


def growth() -> Iterator[Row]:
    dig = 'map:SetTile("Ground", 5, 5, i % 2 == 0 and 1 or nil)'
    for what, line, goal in ("a tick", "", 1.2), ("`SetTile` and a tick", dig, 2):
        with in_play(LARGE, line) as on_large, in_play(SMALL, line) as on_small:
            large, small = best_of(RUNS, on_large, on_small)
        yield figure(f"{what} on a 300×100 map, against 30×10", large / small, "×", goal)
